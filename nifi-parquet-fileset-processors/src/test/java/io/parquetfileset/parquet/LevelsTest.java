package io.parquetfileset.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.ListType;
import io.parquetfileset.schema.ColumnType.StructType;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** The levels that the format prescribes, for each place where a nested value can end. */
class LevelsTest {
    /** Each row is a batch of its own, and so the levels of later ones have to fill in for earlier ones. */
    private static Shredded shredded(ColumnType type, @Nullable Object... rows) {
        FileLayout layout = new FileLayout(new StructType(List.of(new Column("c", type))), WriteOptions.DEFAULT);
        List<Batch> batches = Arrays.stream(rows)
                .map(row -> new Batch(new Vector[] {Fitting.single(type, row, ZoneOffset.UTC)}, 1))
                .toList();
        return new Shredded(layout.leaves.getLast(), batches, rows.length);
    }

    private static List<String> levels(Shredded leaf) {
        return IntStream.range(0, leaf.entries)
                .mapToObj(i -> (leaf.repetitions == null ? 0 : leaf.repetitions[i]) + "/" + leaf.definitions[i])
                .toList();
    }

    @Test
    void aFlatColumnHasLevelsOnlyOnceItHasANull() {
        Shredded full = shredded(ColumnType.INT64, 1L, 2L);
        assertThat(full.definitions).isNull();
        assertThat(full.repetitions).isNull();
        assertThat(levels(shredded(ColumnType.INT64, 1L, 2L, null, 3L))).containsExactly("0/1", "0/1", "0/0", "0/1");
    }

    @Test
    void listsOfListsEndAtEveryDepth() {
        Shredded leaf = shredded(
                new ListType(new ListType(ColumnType.INT64)),
                List.of(List.of(1L, 2L), List.of(3L)),
                null,
                List.of(),
                Arrays.asList(null, List.of()),
                List.of(Arrays.asList(null, 4L)));
        assertThat(levels(leaf)).containsExactly("0/5", "2/5", "1/5", "0/0", "0/1", "0/2", "1/3", "0/4", "2/5");
        assertThat(leaf.valueCount).isEqualTo(4);
    }

    @Test
    void aNullStructDiffersFromAStructOfNulls() {
        StructType struct = new StructType(List.of(new Column("f", ColumnType.STRING)));
        assertThat(levels(shredded(struct, Map.of("f", "x"), Map.of(), null))).containsExactly("0/2", "0/1", "0/0");
    }
}
