package io.parquetfileset.testing;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.storage.Access;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.table.FolderIndex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Files whose one column {@code n} counts up through them, for tests below the processors. */
public final class Numbered {
    private Numbered() {}

    /** Each has that many rows, in row groups of 2,048. */
    public static FolderIndex files(Path folder, int... rows) throws IOException {
        int first = 0;
        for (int i = 0; i < rows.length; i++) {
            Duck.write(
                    file(folder, i),
                    "SELECT range AS n FROM range(%d, %d)".formatted(first, first + rows[i]),
                    "ROW_GROUP_SIZE 2048");
            first += rows[i];
        }
        return FolderIndex.of(Stores.at(folder.toString(), Access.NONE));
    }

    public static Path file(Path folder, int index) {
        return folder.resolve("%03d.parquet".formatted(index));
    }

    /** Overwrites the start of a row group's pages, and leaves the footer sound. */
    public static void damage(Path file, int group) throws IOException {
        int offset = Integer.parseInt(
                Duck.query("SELECT data_page_offset FROM parquet_metadata('%s') WHERE row_group_id = %d"
                                .formatted(file, group))
                        .getFirst());
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, offset, offset + 16, (byte) -1);
        Files.write(file, bytes);
    }

    public static List<Long> in(Batch batch) {
        return IntStream.range(0, batch.size())
                .mapToObj(row -> (Long) Boxing.get(ColumnType.INT64, batch.column(0), row))
                .toList();
    }

    public static List<Long> range(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }
}
