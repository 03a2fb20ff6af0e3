/** Controller services: credentials and catalogs, as thin NiFi adapters. */
package io.parquetfileset.services;
