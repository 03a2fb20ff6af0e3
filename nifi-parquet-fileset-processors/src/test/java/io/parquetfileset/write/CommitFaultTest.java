package io.parquetfileset.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;

import io.parquetfileset.parquet.WriteOptions;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.scan.UnitScan;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.storage.local.LocalStorage;
import io.parquetfileset.table.FileQuery;
import io.parquetfileset.table.FolderIndex;
import io.parquetfileset.table.FolderSchema;
import io.parquetfileset.table.Load;
import io.parquetfileset.table.LoadRules;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WritableFolders;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.text.CsvOptions;
import io.parquetfileset.text.ScalarText;
import io.parquetfileset.text.TextOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Fails every step of a commit in turn, in every way, and then retries as NiFi would. */
class CommitFaultTest {
    private static final Resources ONE_THREAD = Resources.of(1);
    private static final StructType SCHEMA =
            new StructType(List.of(new Column("k", ColumnType.INT64), new Column("v", ColumnType.INT64)));

    /** Two rows with the value {@code v}: one for partition {@code k}, and one for the next. */
    private record Pair(long k, long v) implements Input {
        @Override
        public String key() {
            return "input " + v;
        }

        @Override
        public boolean hasSucceededHere() {
            return false;
        }

        @Override
        public Load.Part part() {
            return new Load.Part(key(), key(), "", key());
        }

        @Override
        public boolean routesInvalid() {
            return false;
        }

        @Override
        public void reject(String line) {
            throw new AssertionError(line);
        }

        @Override
        public void warn(String warning) {
            throw new AssertionError(warning);
        }

        @Override
        public Input.Reader open(Expected expected) {
            Deque<Input.Chunk> chunks = new ArrayDeque<>(List.of(new Input.Boxed(
                    SCHEMA, List.of(() -> new Object[] {k, v}, () -> new Object[] {k + 1, v}), false)));
            return new Input.Reader() {
                @Override
                public Input.Chunk next() {
                    return chunks.poll();
                }

                @Override
                public void close() {}
            };
        }
    }

    @TempDir
    Path root;

    enum Mode {
        APPEND,
        OVERWRITE,
        FAIL,
        SKIP
    }

    private static WritableFolder ledger(Storage storage) {
        return new WritableFolder(storage, InstantSource.system());
    }

    private Map<Input, Outcome> write(Storage storage, WritableFolder folder, Mode mode, String file, Input... inputs)
            throws IOException {
        WriteSettings settings = new WriteSettings(
                PathTemplate.parse("k", file),
                DeclaredTypes.NONE,
                WriteSettings.NewColumns.ADD,
                false,
                WriteOptions.DEFAULT,
                ZoneOffset.UTC,
                null,
                ONE_THREAD);
        folder.tidy(warning -> {});
        return new PartitionedWrite(
                        storage,
                        mode == Mode.APPEND
                                ? new Append(folder, settings)
                                : new LoadParts(
                                        folder,
                                        new LoadRules(
                                                "load",
                                                LoadRules.IfExists.valueOf(mode.name()),
                                                0,
                                                false,
                                                Duration.ofDays(1),
                                                null),
                                        settings),
                        new FolderSchema(storage, folder.probe(), settings.template(), ZoneOffset.UTC, ONE_THREAD),
                        settings)
                .write(List.of(inputs))
                .outcomes();
    }

    /** Fails if any visible file is partial. */
    private static List<String> rows(Storage storage) throws IOException {
        Plan plan = Plan.of(FolderIndex.of(storage), Query.everything(ONE_THREAD));
        assertThat(plan.files()).allMatch(file -> file.rows() > 0);
        UnitScan scan = new UnitScan(plan, plan.units().getFirst(), Long.MAX_VALUE);
        ByteArrayOutputStream csv = new ByteArrayOutputStream();
        TextOutput.csv(new CsvOptions(',', true, "", CsvOptions.Quotes.AS_NEEDED), new ScalarText(ZoneOffset.UTC, null))
                .write(scan, csv);
        assertThat(scan.splits()).allMatch(part -> scan.failure(part) == null);
        return csv.toString(UTF_8).lines().skip(1).sorted().toList();
    }

    static Stream<Arguments> modesAndFaults() {
        return Arrays.stream(Mode.values())
                .flatMap(mode -> Arrays.stream(FaultyStorage.Fault.values())
                        .flatMap(fault -> Stream.of("", "data.parquet").map(file -> Arguments.of(mode, fault, file))));
    }

    @ParameterizedTest
    @MethodSource("modesAndFaults")
    void eachRowEndsUpOnce(Mode mode, FaultyStorage.Fault fault, String file) throws IOException {
        // The old rows are in partitions 0 and 1, and the new ones meet them unless that must fail.
        long first = mode == Mode.FAIL ? 2 : 1;
        Pair a = new Pair(first, 1);
        Pair b = new Pair(2, 2);
        Pair c = new Pair(2, 3);
        List<String> expected =
                new ArrayList<>(List.of("0,0", "0,1", "1," + first, "1," + (first + 1), "2,2", "2,3", "3,2", "3,3"));
        expected.remove(mode == Mode.OVERWRITE ? "0,1" : mode == Mode.SKIP ? "1,1" : "");
        int step = 0;
        for (boolean failed = true; failed; step++) {
            Storage storage = new LocalStorage(root.resolve("set" + step).toString());
            write(storage, ledger(storage), Mode.APPEND, file, new Pair(0, 0));
            FaultyStorage faulty = new FaultyStorage(storage, step, fault);
            WritableFolder ledger = ledger(faulty);
            try {
                for (Map.Entry<Input, Outcome> outcome :
                        write(faulty, ledger, mode, file, a, b).entrySet()) {
                    if (!(outcome.getValue() instanceof Outcome.Held)) {
                        assertThat(rows(storage).stream()
                                        .anyMatch(row -> row.startsWith(((Pair) outcome.getKey()).v() + ",")))
                                .as("visible after step %d", step)
                                .isEqualTo(outcome.getValue() instanceof Outcome.Written);
                    }
                }
            } catch (IOException notWritten) {
                assertThat(rows(storage)).containsExactly("0,0", "0,1");
            }
            assertThat(rows(storage)).doesNotHaveDuplicates().contains("0,0");
            failed = faulty.failed();
            // Whatever came of it, the session is lost, and its FlowFiles return in other company.
            boolean sameProcess = failed && (fault == FaultyStorage.Fault.BEFORE || fault == FaultyStorage.Fault.AFTER);
            WritableFolder next = sameProcess ? ledger : ledger(storage);
            assertThat(write(storage, next, mode, file, c, b).values()).allMatch(Outcome.Written.class::isInstance);
            next.ledger().acknowledge(List.of(c.key(), b.key()));
            assertThat(write(storage, step % 2 == 0 ? next : ledger(storage), mode, file, a)
                            .get(a))
                    .isInstanceOf(Outcome.Written.class);
            assertThat(rows(storage)).as("step %d", step).isEqualTo(expected);
        }
        assertThat(step).isGreaterThan(20);
    }

    @ParameterizedTest
    @EnumSource(FaultyStorage.Fault.class)
    void compactionKeepsEachRowOnce(FaultyStorage.Fault fault) throws IOException {
        int step = 0;
        for (boolean failed = true; failed; step++) {
            Storage storage = new LocalStorage(root.resolve("set" + step).toString());
            for (long v = 0; v < 2; v++) {
                write(storage, ledger(storage), Mode.APPEND, "data.parquet", new Pair(0, v));
            }
            List<String> expected = rows(storage);
            FaultyStorage faulty = new FaultyStorage(storage, step, fault);
            try {
                compact(faulty);
            } catch (IOException | FileSetException interrupted) {
                assertThat(interrupted).isNotInstanceOf(NoSuchFileException.class);
            }
            failed = faulty.failed();
            assertThat(rows(storage)).isEqualTo(expected);
            assertThat(compact(storage).errors()).isEmpty();
            assertThat(rows(storage)).as("step %d", step).isEqualTo(expected);
        }
        assertThat(step).isGreaterThan(20);
    }

    private Compaction.Result compact(Storage storage) throws IOException {
        return new Compaction(
                        new WritableFolders(InstantSource.system()),
                        new Compaction.Settings(WriteOptions.DEFAULT, Duration.ofDays(1), null, ONE_THREAD))
                .compact(FolderIndex.of(storage).list(FileQuery.all(ONE_THREAD)).files());
    }

    @Test
    void aSessionThatNiFiForgotIsStillKnownAndBookkeepingExpires() throws IOException {
        Storage storage = new LocalStorage(root.toString());
        WritableFolder ledger = ledger(storage);
        Pair pair = new Pair(0, 0);
        write(storage, ledger, Mode.APPEND, "", pair);
        ledger.ledger().acknowledge(List.of(pair.key()));
        write(storage, ledger(storage), Mode.APPEND, "", pair);
        assertThat(rows(storage)).hasSize(2);
        storage.writeText("_fileset/staging/0123456789abcdef-0.staged", "left by a crash");
        new WritableFolder(storage, InstantSource.offset(InstantSource.system(), Duration.ofDays(4)))
                .tidy(warning -> {});
        for (String folder : List.of("staging", "pending", "done")) {
            assertThat(storage.listIfPresent("_fileset/" + folder)).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"by0123456789abcdef-", ""})
    void aNodeThatWasDownForDaysFindsItsLastSessionsWhileOthersWrote(String process) throws IOException {
        AtomicLong now = new AtomicLong(System.currentTimeMillis());
        InstantSource clock = () -> Instant.ofEpochMilli(now.get());
        Storage storage = new LocalStorage(root.toString());
        for (Pair pair : List.of(new Pair(0, 1), new Pair(0, 2))) {
            WritableFolder before = new WritableFolder(storage, clock);
            write(storage, before, Mode.APPEND, "", pair);
            before.ledger().acknowledge(List.of(pair.key()));
            now.addAndGet(Duration.ofMinutes(5).toMillis());
        }
        for (Entry receipt : storage.listIfPresent("_fileset/done")) {
            storage.move(receipt.path(), receipt.path().replaceFirst("by\\w+-", process));
        }
        now.addAndGet(Duration.ofDays(20).toMillis());
        WritableFolder other = new WritableFolder(storage, clock);
        write(storage, other, Mode.APPEND, "", new Pair(0, 3));
        other.ledger().acknowledge(List.of(new Pair(0, 3).key()));
        write(storage, new WritableFolder(storage, clock), Mode.APPEND, "", new Pair(0, 1), new Pair(0, 2));
        assertThat(rows(storage)).containsExactly("1,0", "1,1", "2,0", "2,1", "3,0", "3,1");
        now.addAndGet(Duration.ofDays(11).toMillis());
        new WritableFolder(storage, clock).tidy(warning -> {});
        assertThat(storage.listIfPresent("_fileset/done")).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"APPEND", "OVERWRITE"})
    void withStagedFilesRemovedAtAnyStepThereIsNoSuccessWithoutTheRows(Mode mode) throws IOException {
        Pair pair = new Pair(0, 1);
        boolean failed = true;
        for (int step = 0; failed; step++) {
            Storage storage = new LocalStorage(root.resolve("set" + step).toString());
            write(storage, ledger(storage), Mode.APPEND, "", new Pair(0, 0));
            FaultyStorage faulty = new FaultyStorage(storage, step, FaultyStorage.Fault.CRASH_BEFORE);
            IOException unused = catchIOException(() -> write(faulty, ledger(faulty), mode, "", pair));
            failed = faulty.failed();
            for (Entry staged : storage.listIfPresent("_fileset/staging")) {
                storage.delete(staged.path());
            }
            Outcome retried = write(storage, ledger(storage), mode, "", pair).get(pair);
            if (mode == Mode.APPEND && retried instanceof Outcome.Failed(String reason)) {
                assertThat(reason).contains("has lost 1 of its 2 files");
                assertThat(rows(storage)).containsExactly("0,0", "0,1", "1,0");
                continue;
            }
            assertThat(retried).as("step %d", step).isInstanceOf(Outcome.Written.class);
            assertThat(rows(storage))
                    .as("step %d", step)
                    .isEqualTo(mode == Mode.APPEND ? List.of("0,0", "0,1", "1,0", "1,1") : List.of("1,0", "1,1"));
        }
    }

    @Test
    void bookkeepingDoesNotGrowWithTheCommits() throws IOException {
        AtomicLong now = new AtomicLong(System.currentTimeMillis());
        Storage storage = new LocalStorage(root.toString());
        WritableFolder folder = new WritableFolder(storage, () -> Instant.ofEpochMilli(now.get()));
        for (int commit = 0; commit < 600; commit++) {
            now.addAndGet(3000);
            Pair pair = new Pair(0, commit);
            write(storage, folder, Mode.APPEND, "", pair);
            folder.ledger().acknowledge(List.of(pair.key()));
        }
        assertThat(storage.listIfPresent("_fileset/pending")).isEmpty();
        assertThat(storage.listIfPresent("_fileset/done")).hasSizeBetween(1, 135);
    }

    @Test
    void aPartOfALongLoadTakesNoMoreStepsThanAnEarlyOne() throws IOException {
        FaultyStorage counting =
                new FaultyStorage(new LocalStorage(root.toString()), Integer.MAX_VALUE, FaultyStorage.Fault.BEFORE);
        WritableFolder folder = new WritableFolder(counting, InstantSource.fixed(Instant.now()));
        List<Integer> steps = new ArrayList<>();
        for (int part = 0; part < 200; part++) {
            int before = counting.steps();
            write(counting, folder, Mode.OVERWRITE, "", new Pair(0, part));
            steps.add(counting.steps() - before);
        }
        assertThat(steps.getLast()).isLessThan(steps.get(10) * 3 / 2);
        assertThat(rows(counting)).hasSize(400);
    }

    @Test
    void aFolderThatWasRemovedDoesNotBlockRecovery() throws IOException {
        Storage storage = new LocalStorage(root.toString());
        write(storage, ledger(storage), Mode.APPEND, "f", new Pair(0, 0));
        Files.delete(root.resolve("k=0/f"));
        Files.delete(root.resolve("k=0"));
        write(storage, ledger(storage), Mode.APPEND, "f", new Pair(1, 1));
        assertThat(rows(storage)).containsExactly("0,1", "1,1", "1,2");
    }
}
