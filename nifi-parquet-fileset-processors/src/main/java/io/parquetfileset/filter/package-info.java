/**
 * Row filters: parsed, bound to a schema, evaluated on batches, and asked whether a folder, row group or page might
 * match. May use {@code schema}, {@code rows} and {@code pattern}.
 */
package io.parquetfileset.filter;
