package io.parquetfileset.table;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.parquetfileset.schema.Json;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a deletion has left of a file. It is kept in place of the file itself, for readers that have yet to read that.
 * A stored format: see docs/stored-formats.md.
 *
 * @param name of the file in the same folder that has the remaining rows, in their order; null if there are none
 * @param rowGroups for each row group of the original, the first of that file which has its rows; then their number
 * @param commit the one that had written the original, if ours did
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record StandIn(
        int version,
        @Nullable String name,
        long size,
        List<Integer> rowGroups,
        @Nullable String commit) {
    static final int VERSION = 1;

    static StandIn parse(String json, String what) {
        StandIn standIn = Json.read(json, StandIn.class, VERSION, what);
        Bookkeeping.requireInside(Stream.of(standIn.name), what);
        return standIn;
    }
}
