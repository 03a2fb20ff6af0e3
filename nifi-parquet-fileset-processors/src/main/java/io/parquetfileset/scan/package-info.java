/** From a file set to rows: a pruned listing, a merged schema, work units, and their parallel reading. */
package io.parquetfileset.scan;
