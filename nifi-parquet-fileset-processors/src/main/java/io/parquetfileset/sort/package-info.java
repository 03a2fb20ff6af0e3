/** Rows in bounded memory, ordered by partition and sort key. */
package io.parquetfileset.sort;
