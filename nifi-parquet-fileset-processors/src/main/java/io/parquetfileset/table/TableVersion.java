package io.parquetfileset.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * One version of a Delta or Iceberg table. Part of stored formats: see docs/stored-formats.md.
 *
 * @param table its identifier, by which one that was dropped and made again is told from it
 * @param number Delta's version, or Iceberg's snapshot, which is -1 where there is none
 * @param schema Iceberg's schema; 0 for Delta
 * @param after where only the rows that were appended since another version are meant: its number
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record TableVersion(
        String table, long number, int schema, @Nullable Long after) {
    public TableVersion since(@Nullable Long earlier) {
        return new TableVersion(table, number, schema, earlier);
    }
}
