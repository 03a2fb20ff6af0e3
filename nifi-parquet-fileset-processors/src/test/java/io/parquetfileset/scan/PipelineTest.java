package io.parquetfileset.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.MemoryBudgets;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.tasks.Workers;
import io.parquetfileset.testing.Numbered;
import io.parquetfileset.testing.Scarcity;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PipelineTest {
    @TempDir
    Path folder;

    private final MemoryBudgets memory = MemoryBudgets.ofHeap(256 << 20);
    private final AtomicBoolean stopped = new AtomicBoolean();

    private Pipeline pipeline(FolderIndex files, int threads) throws IOException {
        Plan plan = Plan.of(files, Query.everything(new Resources(threads, memory, folder, stopped::get)));
        return new Pipeline(plan, plan.units().getFirst(), new LongAdder(), stopped::get);
    }

    private static List<Long> numbers(Pipeline.Piece piece) throws IOException {
        piece.prepared().run();
        return Numbered.in((Batch) Workers.result(piece.prepared()));
    }

    private static List<Long> drain(Pipeline pipeline) throws IOException {
        List<Long> numbers = new ArrayList<>();
        while (pipeline.next(running -> {}) instanceof Pipeline.Piece piece) {
            numbers.addAll(numbers(piece));
        }
        return numbers;
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 8})
    void rowsKeepTheirOrderHoweverLongEachBatchTakes(int threads) throws IOException {
        try (Pipeline pipeline = pipeline(Numbered.files(folder, 200_000, 1, 0, 7, 150_000, 3), threads)) {
            pipeline.start(
                    batch -> {
                        LockSupport.parkNanos(Numbered.in(batch).getFirst() % 7 * 300_000);
                        return batch;
                    },
                    0,
                    false);
            assertThat(drain(pipeline)).isEqualTo(Numbered.range(0, 350_011));
        }
    }

    @Test
    void whatRanAheadOfItsTurnIsStillPrepared() throws IOException {
        try (Pipeline pipeline = pipeline(Numbered.files(folder, 100_000, 5), 2)) {
            pipeline.launch(0);
            pipeline.start(batch -> batch.slice(0, 1), 0, false);
            assertThat(drain(pipeline))
                    .hasSize(50)
                    .isSorted()
                    .startsWith(0L, 2048L)
                    .endsWith(100_000L);
        }
    }

    @Test
    void itGoesOnWhileOthersHoldAllTheMemory() throws IOException {
        try (Scarcity unused = Scarcity.of(memory.decoding());
                Pipeline pipeline = pipeline(Numbered.files(folder, 100_000, 100_000), 4)) {
            pipeline.start(batch -> batch, 40, false);
            assertThat(drain(pipeline)).isEqualTo(Numbered.range(0, 200_000));
        }
    }

    @Test
    void aFaultComesInThePlaceOfItsRowsAndTheRestFollows() throws IOException {
        FolderIndex files = Numbered.files(folder, 10, 10, 10);
        Numbered.damage(Numbered.file(folder, 1), 0);
        try (Pipeline pipeline = pipeline(files, 2)) {
            pipeline.start(batch -> batch, 0, false);
            assertThat(numbers(pipeline.next(running -> {}))).isEqualTo(Numbered.range(0, 10));
            Pipeline.Piece failed = pipeline.next(running -> {});
            assertThat(failed.split().file().label()).isEqualTo("001.parquet");
            assertThatThrownBy(() -> numbers(failed)).hasMessageContaining("corrupt");
            assertThat(drain(pipeline)).isEqualTo(Numbered.range(20, 30));
        }
    }

    @Test
    void theNextPipelineHearsOfIdleCoresOnlyNearTheEnd() throws IOException {
        List<Integer> heard = new ArrayList<>();
        long rowsBefore = 0;
        try (Pipeline pipeline = pipeline(Numbered.files(folder, 600_000), 2)) {
            pipeline.start(batch -> batch, 0, false);
            while (pipeline.next(heard::add) instanceof Pipeline.Piece piece) {
                rowsBefore += heard.isEmpty() ? piece.rows() : 0;
            }
        }
        assertThat(heard).containsExactly(2, 1);
        assertThat(rowsBefore).isGreaterThan(400_000);
    }

    @Test
    void aStopEndsItAndItsMemoryComesBack() throws IOException {
        try (Pipeline pipeline = pipeline(Numbered.files(folder, 600_000), 4)) {
            pipeline.start(batch -> batch, 4000, false);
            assertThat(numbers(pipeline.next(running -> {}))).startsWith(0L);
            stopped.set(true);
            assertThatThrownBy(() -> drain(pipeline)).isInstanceOf(CancellationException.class);
        }
        try (MemoryBudget.Lease lease = memory.decoding().holder().lease()) {
            assertThat(lease.tryGrow(16 << 20)).isTrue();
        }
    }
}
