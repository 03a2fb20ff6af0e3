/** Publishes and deletes files exactly once, by the protocol in docs/stored-formats.md. Knows only {@code storage}. */
package io.parquetfileset.commit;
