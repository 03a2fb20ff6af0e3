/** A real NiFi on loopback, assembled from Maven artifacts and driven through its REST API. */
package io.parquetfileset.sandbox;
