/** CSV and JSON, without NiFi. */
package io.parquetfileset.text;
