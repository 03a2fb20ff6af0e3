package io.parquetfileset.bench;

import static java.util.Objects.requireNonNull;

import com.sun.tools.attach.AttachNotSupportedException;
import com.sun.tools.attach.VirtualMachine;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.MemoryPoolMXBean;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.MBeanServerConnection;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** The main jobs at the scale and at ten times that: their time, and in a second run the heap that they hold. */
final class Growth {
    private interface Job {
        Stopwatch.Timing run(Table table, int runs) throws IOException;
    }

    private final Benchmark bench;
    private final MemoryMXBean memory;

    private final MemoryPoolMXBean oldGeneration;

    private Growth(Benchmark bench, MBeanServerConnection nifi) throws IOException {
        this.bench = bench;
        memory = ManagementFactory.getPlatformMXBean(nifi, MemoryMXBean.class);
        oldGeneration = ManagementFactory.newPlatformMXBeanProxy(
                nifi, "java.lang:type=MemoryPool,name=G1 Old Gen", MemoryPoolMXBean.class);
    }

    static void run(Benchmark bench, List<String> tables) throws IOException {
        bench.report.heading("table", "job", "seconds", "at 10x", "heap in use, MB", "at 10x");
        try (JMXConnector nifi = connect(bench.nifi.pid())) {
            Growth growth = new Growth(bench, nifi.getMBeanServerConnection());
            for (String name : tables) {
                growth.compare(Table.of(name, bench.scale, bench.duck), Table.of(name, 10 * bench.scale, bench.duck));
            }
        }
    }

    @SuppressWarnings("BanJNDI") // The address is that of the NiFi which this program started.
    private static JMXConnector connect(long pid) throws IOException {
        try {
            VirtualMachine machine = VirtualMachine.attach(Long.toString(pid));
            String address = machine.startLocalManagementAgent();
            machine.detach();
            return JMXConnectorFactory.connect(new JMXServiceURL(address));
        } catch (AttachNotSupportedException e) {
            throw new IOException(e);
        }
    }

    private void compare(Table usual, Table large) throws IOException {
        Map<String, Job> jobs = new LinkedHashMap<>();
        jobs.put("many files → CSV", (table, runs) -> read(table.partitions(), Format.CSV, runs));
        jobs.put("one file → JSON Lines", (table, runs) -> read(table.file(), Format.JSON_LINES, runs));
        jobs.put("many files → Parquet", (table, runs) -> read(table.partitions(), Format.PARQUET, runs));
        jobs.put(
                "Parquet → partitions",
                (table, runs) -> Stopwatch.write(
                        bench.nifi.group("write"),
                        table.file(),
                        Map.of("Input Format", "Parquet", "Partition By", table.key()),
                        runs,
                        bench.work.resolve("out")));
        for (Format format : List.of(Format.CSV, Format.JSON_LINES)) {
            jobs.put(
                    format.label + " → partitions",
                    (table, runs) -> Stopwatch.write(
                            bench.nifi.group("write"),
                            table.text(format, bench.duck),
                            Map.of("Partition By", table.key()),
                            runs,
                            bench.work.resolve("out")));
        }
        for (Map.Entry<String, Job> job : jobs.entrySet()) {
            if (bench.wants(job.getKey())) {
                bench.report.row(
                        usual.name(),
                        job.getKey(),
                        seconds(job.getValue(), usual, bench.runs),
                        seconds(job.getValue(), large, 1),
                        heap(job.getValue(), usual),
                        heap(job.getValue(), large));
            }
        }
    }

    private Stopwatch.Timing read(Path input, Format format, int runs) throws IOException {
        return Stopwatch.read(
                bench.nifi.group("read"),
                Map.of("Directory", input.toString(), "Output Format", format.label),
                runs,
                null);
    }

    private String seconds(Job job, Table table, int runs) throws IOException {
        Stopwatch.Timing timing = job.run(table, runs);
        timing.expect(
                "record.count",
                Long.parseLong(bench.duck
                        .column("SELECT count(*) FROM '" + table.file() + "'")
                        .getFirst()));
        return Report.seconds(timing.seconds());
    }

    /** The most that is left after a full collection, of which several are forced each second. NiFi's own is included. */
    private String heap(Job job, Table table) throws IOException {
        AtomicLong most = new AtomicLong();
        try (ScheduledExecutorService probe = Executors.newSingleThreadScheduledExecutor()) {
            Future<?> unused = probe.scheduleWithFixedDelay(
                    () -> {
                        memory.gc();
                        most.accumulateAndGet(
                                requireNonNull(oldGeneration.getCollectionUsage())
                                        .getUsed(),
                                Math::max);
                    },
                    0,
                    300,
                    TimeUnit.MILLISECONDS);
            job.run(table, 1);
        }
        return Long.toString(most.get() >> 20);
    }
}
