/** From files to rows: a merged schema, work units, and their parallel reading. */
package io.parquetfileset.scan;
