package io.parquetfileset.scan;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.parquet.Footer;
import io.parquetfileset.parquet.FooterReader;
import io.parquetfileset.parquet.GroupMemory;
import io.parquetfileset.parquet.ParquetInput;
import io.parquetfileset.parquet.RowGroupReader;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.table.ErasedFileException;
import io.parquetfileset.table.Inspected;
import io.parquetfileset.table.StandIn;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.StopSignal;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes and prepares the row groups of some splits on workers, and hands the results to one thread in order. Each job
 * runs ahead only as far as its small queue allows; while it waits, the job in front borrows its core. When its
 * last jobs are under way, the cores that fall idle start on the pipeline that follows.
 */
final class Pipeline implements AutoCloseable {
    private static final long JOB_BYTES = 512 << 10;
    private static final long QUEUE_WEIGHT = 32 << 20;
    /** A large value is held as it is decoded, as it is printed, and in its line. */
    private static final int COPIES_OF_LARGE_VALUES = 3;

    /** What was made of a batch; asking for it throws the split's fault, if it had one. */
    record Piece(FileSplit split, int rows, long weight, FutureTask<Object> prepared) {}

    private record Group(FileSplit split, int index) {
        Footer.Group sizes() {
            return split.inspected().groups().get(index);
        }
    }

    private final Plan plan;

    private final LongAdder bytesRead;
    private final StopSignal stop;
    private final Deque<Group> groups = new ArrayDeque<>();
    private final Deque<Job> jobs = new ArrayDeque<>();
    private final AtomicInteger busy = new AtomicInteger();
    private final IdentityHashMap<Inspected, Footer> sharedFooters = new IdentityHashMap<>();
    private final MemoryBudget.Holder memory;
    private volatile boolean closed;

    /** Until the pipeline's turn comes, as for text. */
    private volatile int cellBytes = 40;

    private int lastOffered;
    private int window = Integer.MAX_VALUE / 2;

    /** Unknown while this pipeline runs ahead of its turn. */
    private volatile @Nullable Function<Batch, ?> prepare;

    Pipeline(Plan plan, List<FileSplit> splits, LongAdder bytesRead, StopSignal stop) {
        this.plan = plan;
        this.bytesRead = bytesRead;
        this.stop = stop;
        memory = plan.query().resources().memory().decoding().holder();

        for (FileSplit split : splits) {
            for (int i = split.firstGroup(); i < split.endGroup(); i++) {
                if (split.inspected().groups().get(i).rows() > 0) {
                    groups.add(new Group(split, i));
                }
            }
        }
    }

    /** With {@code slowStart}, reading ahead begins only after the first jobs gave nothing worth stopping for. */
    void start(Function<Batch, ?> preparation, int preparedCellBytes, boolean slowStart) {
        cellBytes = preparedCellBytes;
        prepare = preparation;
        window = slowStart ? 1 : window;
    }

    /** Once all its jobs have started, and a core would soon be idle, {@code following} is told how many are left. */
    @Nullable
    Piece next(Workers.Action<Integer> following) throws IOException {
        for (launch(0); !jobs.isEmpty(); launch(0)) {
            if (groups.isEmpty() && jobs.size() <= plan.query().resources().threads() && jobs.size() != lastOffered) {
                lastOffered = jobs.size();
                following.run(jobs.size());
            }
            Piece piece = jobs.getFirst().take();
            if (piece != null) {
                return piece;
            }
            jobs.removeFirst().release();
            window++;
        }
        return null;
    }

    /** Starts as many jobs as are worth having beside {@code others}, which belong to the pipeline before this one. */
    void launch(int others) throws IOException {
        while (!groups.isEmpty()) {
            Group first = groups.getFirst();
            FileSource source = first.split().file().source();
            int threads = plan.query().resources().threads();
            if (others + jobs.size()
                    >= Math.min(
                            window,
                            first.sizes().bytes() < FooterReader.SMALL_FILE && source.remote()
                                    ? source.parallelism(threads)
                                    : threads + 1)) {
                return;
            }
            long uncompressed =
                    Math.max(source.remote() ? 0 : JOB_BYTES, first.sizes().uncompressedBytes());
            MemoryBudget.Lease lease = memory.leaseAhead();
            // The job in front goes on whatever others hold.
            if (!lease.tryGrow(RowGroupReader.footprint(uncompressed)) && others + jobs.size() > 0) {
                return;
            }
            List<Group> taken = new ArrayList<>(List.of(groups.removeFirst()));
            long bytes = first.sizes().uncompressedBytes();
            while (!source.remote()
                    && window > 1
                    && !groups.isEmpty()
                    && bytes + groups.getFirst().sizes().uncompressedBytes() <= JOB_BYTES) {
                bytes += groups.getFirst().sizes().uncompressedBytes();
                taken.add(groups.removeFirst());
            }
            jobs.add(new Job(taken, lease));
            Workers.execute(jobs.getLast());
        }
    }

    /** The groups of one file share its footer, which may be large. */
    private Footer footer(Inspected file, ParquetInput input) throws IOException {
        if (file.groups().size() == 1) {
            return plan.inspector.footer(file, input);
        }
        synchronized (sharedFooters) {
            Footer footer = sharedFooters.get(file);
            if (footer == null) {
                if (sharedFooters.size() > plan.query().resources().threads()) {
                    sharedFooters.clear();
                }
                footer = plan.inspector.footer(file, input);
                sharedFooters.put(file, footer);
            }
            return footer;
        }
    }

    @Override
    public void close() {
        closed = true;
        for (Job job : jobs) {
            job.wake();
            job.release();
        }
    }

    private final class Job implements Runnable {
        private final List<Group> work;
        private final MemoryBudget.Lease decoding;
        private final MemoryBudget.Lease queueing = memory.leaseAhead();
        private final Deque<Piece> queue = new ArrayDeque<>();

        /** Of the pieces in the queue, and of the one that was taken last, which is in use until the next is asked for. */
        private long queued;

        private long inUse;
        private long wakeAt;
        private boolean due;
        private boolean finished;

        private boolean ended;

        Job(List<Group> work, MemoryBudget.Lease decoding) {
            this.work = work;
            this.decoding = decoding;
        }

        private void release() {
            decoding.close();
            queueing.close();
        }

        @Override
        public void run() {
            busy.incrementAndGet();
            try {
                for (Group group : work) {
                    try {
                        read(group, group.split().inspected(), group.index());
                    } catch (Throwable fault) {
                        // Whatever went wrong, the consumer must hear of it, or it would take the rows for complete.
                        FutureTask<Object> failed = new FutureTask<>(() -> {
                            throw fault;
                        });
                        failed.run();
                        add(new Piece(group.split(), 0, 0, failed));
                    }
                }
                synchronized (this) {
                    finished = true;
                }
            } finally {
                decoding.close();
                busy.decrementAndGet();
                end();
            }
        }

        /** {@code file} is the group's own, or one that stands in for it. */
        private void read(Group group, Inspected file, int index) throws IOException, InterruptedException {
            boolean offered = false;
            try (ParquetInput input = plan.inspector.open(file.file(), bytesRead);
                    GroupMemory pages =
                            new GroupMemory(decoding, plan.query().resources().spillDirectory())) {
                GroupSource source = closed
                        ? null
                        : new GroupSource(
                                plan.schema(),
                                file.file(),
                                footer(file, input),
                                index,
                                input,
                                pages,
                                plan.query().resources(),
                                () -> closed);
                while (source != null && offer(group, source.next())) {
                    offered = true;
                }
            } catch (ErasedFileException e) {
                if (offered) {
                    throw e;
                }
                readStandIn(group, file, index, e.standIn());
            }
        }

        private void readStandIn(Group group, Inspected original, int index, StandIn standIn)
                throws IOException, InterruptedException {
            if (!(plan.inspector.inspectStandIn(original.file(), standIn) instanceof Inspected rest)) {
                return;
            }
            rest.requireReadable();
            for (int part = standIn.rowGroups().get(index);
                    part < Math.min(rest.groups().size(), standIn.rowGroups().get(index + 1));
                    part++) {
                if (rest.groups().get(part).rows() > 0) {
                    read(group, rest, part);
                }
            }
        }

        /** False at the end of the group. The batch is not held beyond this call, since it may be large. */
        private boolean offer(Group group, @Nullable Batch batch) throws IOException, InterruptedException {
            if (batch == null) {
                return false;
            }
            long raw = batch.weight();
            long weight =
                    raw * (raw > GroupMemory.HEAVY_BATCH ? COPIES_OF_LARGE_VALUES : 1) + cellBytes * batch.cells();
            long total = awaitRoom(weight);
            if (queueing.isStretched()) {
                queueing.shrink(total);
            }
            queueing.require(total);
            FutureTask<Object> prepared =
                    new FutureTask<>(() -> requireNonNull(prepare).apply(batch));
            if (prepare != null) {
                prepare(prepared, work.size() == 1 && group.sizes().rows() > 4L * batch.size());
            }
            add(new Piece(group.split(), batch.size(), weight, prepared));
            return true;
        }

        private void prepare(FutureTask<Object> task, boolean worthSharing) {
            if (worthSharing
                    && busy.get() - memory.waiting() < plan.query().resources().threads()) {
                busy.incrementAndGet();
                Workers.execute(() -> {
                    task.run();
                    busy.decrementAndGet();
                });
            } else {
                task.run();
            }
        }

        private synchronized void add(Piece piece) {
            queue.add(piece);
            queued += piece.weight();
            // Small jobs wake the consumer once, when they end.
            if (work.size() == 1) {
                notifyAll();
            }
        }

        /** Waits until the queue can take that much more, or is empty. Returns what it will then weigh. */
        private synchronized long awaitRoom(long weight) throws InterruptedException {
            if (queued > 0 && (queued + weight > QUEUE_WEIGHT || !queueing.tryGrow(queued + weight))) {
                busy.decrementAndGet();
                try {
                    wakeAt = Math.min(QUEUE_WEIGHT, queued + weight) / 2 - weight;
                    notifyAll();
                    while (queued > Math.max(0, wakeAt) && !closed) {
                        wait();
                    }
                } finally {
                    busy.incrementAndGet();
                }
            }
            return queued + weight;
        }

        private synchronized void end() {
            ended = true;
            notifyAll();
        }

        private synchronized void wake() {
            notifyAll();
        }

        /** The next piece, or null once the job is done. */
        private synchronized @Nullable Piece take() throws IOException {
            stop.check();
            if (!due) {
                due = true;
                decoding.becomeDue();
                queueing.becomeDue();
            }
            queued -= inUse;
            inUse = 0;
            if (queued <= Math.max(0, wakeAt)) {
                notifyAll();
            }
            while (queue.isEmpty() && !ended) {
                try {
                    wait(100);
                } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                    throw new InterruptedIOException("Interrupted");
                }
                stop.check();
            }
            Piece piece = queue.poll();
            if (piece == null && !finished) {
                throw new IOException("A worker ran out of memory");
            }
            inUse = piece == null ? 0 : piece.weight();
            return piece;
        }
    }
}
