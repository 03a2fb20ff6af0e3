/** NiFi's records, in and out. */
package io.parquetfileset.record;
