package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** Where the build left things, and small chores that the demo, the tests and the benchmark share. */
public final class Project {
    public static final Path ROOT = findRoot();
    public static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

    private static final Path HOSTS = writeHosts();

    private Project() {}

    /** The only names that the sandbox's JVMs know, all of them loopback. */
    private static Path writeHosts() {
        try (InputStream name = new ProcessBuilder("hostname").start().getInputStream()) {
            return Files.writeString(
                    Files.createDirectories(ROOT.resolve("sandbox/target")).resolve("hosts"),
                    Stream.of(
                                    "localhost",
                                    "devstoreaccount1.blob.localhost",
                                    "lake.localhost",
                                    "lake.dfs.localhost",
                                    "lake.blob.localhost",
                                    "bucket--use1-az4--x-s3.localhost",
                                    new String(name.readAllBytes(), UTF_8).strip())
                            .map(host -> "127.0.0.1 " + host + "\n")
                            .collect(joining()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path findRoot() {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.exists(folder.resolve("nifi-parquet-fileset-nar"))) {
            folder = requireNonNull(folder.getParent(), "Run this inside the project");
        }
        return folder;
    }

    /** The NAR that a module has built. */
    public static Path nar(String module) throws IOException {
        try (Stream<Path> files = Files.list(ROOT.resolve(module).resolve("target"))) {
            return files.filter(file -> file.toString().endsWith(".nar"))
                    .findFirst()
                    .orElseThrow();
        }
    }

    /** A JVM that looks up no name outside this machine and asks no metadata service, with its output added to {@code log}. */
    public static ProcessBuilder java(Path log, List<String> arguments) {
        List<String> command = new ArrayList<>(
                List.of(JAVA.toString(), "-Djdk.net.hosts.file=" + HOSTS, "-Djava.net.preferIPv4Stack=true"));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
        return builder;
    }

    /** Starts a process that ends when this JVM does. */
    public static Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        return process;
    }

    public static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    /** An empty folder, whatever was there. */
    public static Path fresh(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        return Files.createDirectories(folder);
    }

    /** Polls until the condition holds, less often as time passes, so as to take little from what is being timed. */
    public static void await(String what, Duration limit, BooleanSupplier condition) {
        long start = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long waited = System.nanoTime() - start;
            if (waited > limit.toNanos()) {
                throw new IllegalStateException("Gave up waiting for " + what);
            }
            LockSupport.parkNanos(Math.clamp(waited / 2, 50_000_000, 500_000_000));
        }
    }
}
