package io.parquetfileset.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parquetfileset.filter.RowFilter;
import io.parquetfileset.parquet.ReadOptions;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.scan.FileSplit;
import io.parquetfileset.scan.Presentation;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Json;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.testing.Numbered;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A run as a state machine: what each step sends, and that its progress alone is enough to go on. */
class RunStepsTest {
    @TempDir
    Path folder;

    private final Collected output = new Collected();

    private static final class Collected implements RunOutput {
        final List<Long> rows = new ArrayList<>();
        final List<String> events = new ArrayList<>();
        boolean diskFull;

        @Override
        public Draft rows(UnitScan scan) throws IOException {
            List<Long> drafted = new ArrayList<>();
            try (Rows.Cursor<Batch> batches = scan.batches()) {
                while (batches.next() instanceof Batch batch) {
                    if (diskFull) {
                        throw new IOException("No space left");
                    }
                    drafted.addAll(Numbered.in(batch));
                }
            }
            return draft(drafted);
        }

        @Override
        public Draft empty() {
            return draft(List.of());
        }

        private Draft draft(List<Long> drafted) {
            return new Draft() {
                @Override
                public void send(Fragment fragment) {
                    rows.addAll(drafted);
                    events.add(fragment.index() + ": " + fragment.rows() + (fragment.last() ? " last" : ""));
                }

                @Override
                public void discard() {}
            };
        }

        @Override
        public boolean isOwnFault(Exception fault) {
            return diskFull;
        }

        @Override
        public void sendUnit(UnitDocument unit, Fragment fragment) {
            events.add(fragment.index() + ": unit" + (fragment.last() ? " last" : ""));
        }

        @Override
        public void fail(UnitDocument unit, FileSplit split, String reason) {
            events.add("failed " + split.file().label());
        }
    }

    /** With one row group in each unit, or all in one. */
    private static RunRequest request(FolderIndex files, String filter, boolean smallUnits) {
        Query query = new Query(
                List.of(),
                filter.isEmpty() ? RowFilter.NONE : RowFilter.parse(filter, Map.of()),
                ReadOptions.DEFAULT,
                Presentation.EXACT,
                true,
                smallUnits ? 1 : Long.MAX_VALUE,
                Integer.MAX_VALUE,
                Resources.of(2));
        return new RunRequest(files, query, new UnitDocument.Filters(filter, Map.of(), null), warning -> {});
    }

    /** With {@code restarts}, nothing but the stored cursor survives a step. */
    private Progress finish(RunRequest request, long rowLimit, boolean restarts) throws IOException {
        Run run = Run.of(request, Progress.start());
        while (!run.finished()) {
            run.readNext(output, rowLimit);
            if (restarts && !run.finished()) {
                run = Run.of(request, Progress.parse(Json.write(run.progress())));
            }
        }
        return run.progress();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void fragmentsAreNumberedWithoutGapsAndOnlyTheLastSaysSo(boolean restarts) throws IOException {
        FolderIndex files = Numbered.files(folder, 5000, 0, 10, 3000);
        Progress end = finish(request(files, "n < 3000 OR n = 5005", true), Long.MAX_VALUE, restarts);
        assertThat(output.events).containsExactly("0: 2048", "1: 952", "2: 1 last");
        assertThat(output.rows).hasSize(3001).isSorted().doesNotHaveDuplicates().endsWith(2999L, 5005L);
        assertThat(List.of(end.rows(), end.filesRead(), end.filesFailed())).containsExactly(3001L, 4L, 0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRowLimitHoldsAcrossSteps(boolean restarts) throws IOException {
        finish(request(Numbered.files(folder, 5000, 5000), "", true), 2050, restarts);
        assertThat(output.events).containsExactly("0: 2048", "1: 2 last");
        assertThat(output.rows).isEqualTo(Numbered.range(0, 2050));
    }

    @Test
    void aFileThatFailsHalfWayLeavesNoneOfItsRows() throws IOException {
        FolderIndex files = Numbered.files(folder, 10, 5000, 10);
        Numbered.damage(Numbered.file(folder, 1), 1);
        assertThat(finish(request(files, "", false), Long.MAX_VALUE, false).filesFailed())
                .isEqualTo(1);
        assertThat(output.events).containsExactly("0: 20 last", "failed 001.parquet");
        assertThat(output.rows).hasSize(20).contains(9L, 5010L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCountStillComesWhenTheLastFileFails(boolean restarts) throws IOException {
        FolderIndex files = Numbered.files(folder, 10, 10);
        Numbered.damage(Numbered.file(folder, 1), 0);
        finish(request(files, "", true), Long.MAX_VALUE, restarts);
        assertThat(output.events).containsExactly("0: 10", "1: 0 last", "failed 001.parquet");
    }

    @Test
    void aFaultOfTheOutputBlamesNoFileAndMovesNothing() throws IOException {
        Run run = Run.of(request(Numbered.files(folder, 10), "", true), Progress.start());
        Progress before = run.progress();
        output.diskFull = true;
        assertThatThrownBy(() -> run.readNext(output, Long.MAX_VALUE)).hasMessage("No space left");
        assertThat(run.progress()).isEqualTo(before);
        output.diskFull = false;
        run.readNext(output, Long.MAX_VALUE);
        assertThat(output.events).containsExactly("0: 10 last");
    }

    @Test
    void aRunDoesNotGoOnWithoutAFileThatItHasStillToRead() throws IOException {
        RunRequest request = request(Numbered.files(folder, 10, 10, 10), "", true);
        Run run = Run.of(request, Progress.start());
        run.readNext(output, Long.MAX_VALUE);
        Files.delete(Numbered.file(folder, 2));
        assertThatThrownBy(() -> Run.of(request, run.progress())).isInstanceOf(BrokenRunException.class);
    }

    @Test
    void aListingEndsWithTheLastUnitThatCanBeRead() throws IOException {
        FolderIndex files = Numbered.files(folder, 10, 10);
        Files.writeString(Numbered.file(folder, 2), "PAR1, and then it was cut off");
        Run run = Run.of(request(files, "", true), Progress.start());
        while (!run.finished()) {
            run.listNext(output);
        }
        assertThat(output.events).containsExactly("0: unit", "1: unit last", "failed 002.parquet");
    }
}
