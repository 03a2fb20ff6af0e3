/** From rows to partitioned files, within a memory budget, and compaction on the same path. */
package io.parquetfileset.write;
