/** Batches of rows as primitives and bytes, and exact conversions of their values. May use {@code schema}. */
package io.parquetfileset.rows;
