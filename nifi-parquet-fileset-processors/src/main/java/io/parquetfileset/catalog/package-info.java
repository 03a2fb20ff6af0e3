/** Tables and their partitions, by name. */
package io.parquetfileset.catalog;
