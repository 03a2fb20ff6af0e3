package io.parquetfileset.scan;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.table.ErasedFileException;
import io.parquetfileset.table.FileGoneException;
import io.parquetfileset.table.StoreUnavailableException;
import io.parquetfileset.tasks.StopDeadline;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one work unit, and sets aside each split that fails. If some of that split's rows are already out, or a deletion
 * replaces a file in the middle of a row group, the reading ends in a {@link StartOver}: discard the output and {@link #map} again.
 */
public final class UnitScan implements Rows {
    public static final class StartOver extends RuntimeException {
        private static final long serialVersionUID = 1L;

        StartOver() {
            super(null, null, false, false);
        }
    }

    /** How long a unit that was started ahead of its turn may hold its memory for a turn that does not come. */
    private static final Executor WHEN_TOO_LATE =
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS, Workers::execute);

    private final Plan plan;
    private final List<FileSplit> splits;
    private final long rowLimit;
    private final StopSignal stop;
    private final IdentityHashMap<FileSplit, String> failures = new IdentityHashMap<>();
    private final Set<FileSplit> gone = Collections.newSetFromMap(new IdentityHashMap<>());
    private final LongAdder bytesRead = new LongAdder();
    private @Nullable FileSplit current;
    private long rows;
    private @Nullable UnitScan following;
    private @Nullable Pipeline early;

    public UnitScan(Plan plan, List<FileSplit> splits, long rowLimit) {
        this.plan = plan;
        this.splits = splits;
        this.rowLimit = rowLimit;
        stop = plan.query().resources().stop();
        for (FileSplit split : splits) {
            if (split.inspected().error() != null) {
                failures.put(split, split.inspected().error());
            }
            bytesRead.add(split.firstGroup() == 0 ? split.inspected().bytesRead() : 0);
        }
    }

    @Override
    public StructType schema() {
        return plan.schema().output();
    }

    @Override
    public @Nullable String statedAvroSchema() {
        return plan.schema().statedAvroSchema();
    }

    public List<FileSplit> splits() {
        return splits;
    }

    public long rows() {
        return rows;
    }

    public long bytesRead() {
        return bytesRead.sum();
    }

    /** Lets the cores that the end of this unit leaves idle start on the one that is read next. */
    public void followedBy(UnitScan next) {
        following = next;
    }

    private void startFollowing(int runningJobs) throws IOException {
        if (following != null) {
            following.startEarly(runningJobs);
        }
    }

    private synchronized void startEarly(int runningJobs) throws IOException {
        early = early != null ? early : pipeline();
        early.launch(runningJobs);
    }

    private synchronized @Nullable Pipeline takeEarly() {
        Pipeline taken = early;
        early = null;
        return taken;
    }

    private void dropEarly() {
        if (takeEarly() instanceof Pipeline unwanted) {
            unwanted.close();
        }
    }

    private Pipeline pipeline() {
        return new Pipeline(
                plan,
                splits.stream().filter(split -> !failures.containsKey(split)).toList(),
                bytesRead,
                stop);
    }

    /** Why the split failed, or null. */
    public @Nullable String failure(FileSplit split) {
        return failures.get(split);
    }

    /** Whether the split failed since its file is nowhere. */
    public boolean isGone(FileSplit split) {
        return split.inspected().gone() || gone.contains(split);
    }

    /** For a caller that needs every row: the cursor's next result, unless any split has failed. */
    <T> @Nullable T nextOrFail(Cursor<T> cursor) throws IOException {
        T next;
        try {
            next = failures.isEmpty() ? cursor.next() : null;
        } catch (StartOver e) {
            next = null;
        }
        if (!failures.isEmpty()) {
            throw new FileSetException(failures.values().iterator().next());
        }
        return next;
    }

    /** Fails the split whose rows were handed out last, since they could not be used. False if there is none. */
    public boolean blame(Throwable fault) {
        return current != null && failures.putIfAbsent(current, current.file().explain(fault)) == null;
    }

    /** Whether any row matches. Where none does, the unit has been read to its end. */
    public boolean hasRows() throws IOException {
        try (Cursor<Batch> batches = open(batch -> batch, 0, true)) {
            return batches.next() != null;
        }
    }

    @Override
    public <T> Cursor<T> map(Function<Batch, T> prepare, int cellBytes) {
        if (rowLimit == Long.MAX_VALUE) {
            return open(prepare, cellBytes, false);
        }
        Cursor<Batch> batches = open(batch -> batch, cellBytes, true);
        return new Cursor<>() {
            @Override
            public @Nullable T next() throws IOException {
                Batch batch = rows < rowLimit ? batches.next() : null;
                if (batch == null) {
                    return null;
                }
                long over = Math.max(0, rows - rowLimit);
                rows -= over;
                return prepare.apply(batch.slice(0, (int) (batch.size() - over)));
            }

            @Override
            public void close() {
                batches.close();
            }
        };
    }

    private <T> Cursor<T> open(Function<Batch, T> prepare, int cellBytes, boolean slowStart) {
        rows = 0;
        current = null;
        Pipeline pipeline = takeEarly() instanceof Pipeline started ? started : pipeline();
        pipeline.start(prepare, cellBytes, slowStart);
        return new Cursor<>() {
            @Override
            @SuppressWarnings("unchecked") // It is what prepare made.
            public @Nullable T next() throws IOException {
                while (pipeline.next(UnitScan.this::startFollowing) instanceof Pipeline.Piece piece) {
                    T prepared = failures.containsKey(piece.split()) ? null : (T) result(piece);
                    if (prepared != null) {
                        return prepared;
                    }
                }
                return null;
            }

            @Override
            public void close() {
                pipeline.close();
                if (following != null) {
                    WHEN_TOO_LATE.execute(following::dropEarly);
                }
            }
        };
    }

    @SuppressWarnings("ReferenceEquality") // Parts are told apart by identity, which spares comparing their schemas.
    private @Nullable Object result(Pipeline.Piece piece) throws StoreUnavailableException {
        try {
            piece.prepared().run();
            Object prepared = Workers.result(piece.prepared());
            current = piece.split();
            rows += piece.rows();
            return prepared;
        } catch (StoreUnavailableException e) {
            current = null;
            throw e;
        } catch (ErasedFileException inTheMiddleOfAGroup) {
            throw new StartOver();
        } catch (IOException | RuntimeException | OutOfMemoryError | LinkageError fault) {
            stop.check();
            StopDeadline.check();
            failures.put(piece.split(), piece.split().file().explain(fault));
            if (fault instanceof FileGoneException) {
                gone.add(piece.split());
            }
            if (piece.split() == current) {
                throw new StartOver();
            }
            return null;
        }
    }
}
