package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** Real servers on loopback, each in a process of its own, started on request and ended together. */
public final class Servers implements AutoCloseable {
    public static final String S3_KEY = "sandbox";
    public static final String S3_SECRET = "sandbox-s3-secret";
    public static final String AZURE_ACCOUNT = "devstoreaccount1";
    public static final String AZURE_KEY =
            Base64.getEncoder().encodeToString("sandbox-azure-account-key".getBytes(UTF_8));
    private static final String AZURITE = "azurite@3.35.0";

    /** {@code keytab} and {@code krb5} exist only with Kerberos, whose tickets last ten seconds. */
    public record Hdfs(String url, String webUrl, Path keytab, Path krb5) {
        public Map<String, String> credentials() {
            return Map.of(
                    "Client Principal",
                    "nifi@SANDBOX.TEST",
                    "Keytab",
                    keytab.toString(),
                    "Service Principal",
                    "hdfs/localhost@SANDBOX.TEST");
        }
    }

    private final Path work;
    private final List<Process> processes = new ArrayList<>();

    public Servers(Path work) {
        this.work = work;
    }

    private Process java(String module, Path folder, List<String> arguments) throws IOException {
        Path target = Project.ROOT.resolve("sandbox").resolve(module).resolve("target");
        List<String> all = new ArrayList<>(List.of(
                "-Xmx1500m",
                "-cp",
                target.resolve("classes") + File.pathSeparator + Files.readString(target.resolve("classpath"))));
        all.addAll(arguments);
        return start(Project.java(folder.resolve("log"), all).directory(folder.toFile()));
    }

    private Process start(ProcessBuilder builder) throws IOException {
        processes.add(Project.start(builder));
        return processes.getLast();
    }

    private static void awaitLine(Process process, Path folder, String line) {
        Project.await("[" + line + "] in " + folder.resolve("log"), Duration.ofMinutes(2), () -> {
            if (!process.isAlive()) {
                throw new IllegalStateException("The server ended; see " + folder.resolve("log"));
            }
            try {
                return Files.readString(folder.resolve("log"), ISO_8859_1).contains(line);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    public Hdfs hdfs(boolean kerberos) throws IOException {
        Path folder = Project.fresh(work.resolve(kerberos ? "kerberos-hdfs" : "hdfs"));
        List<String> ports = List.of("" + Project.freePort(), "" + Project.freePort(), "" + Project.freePort());
        Path krb5 = Files.writeString(
                folder.resolve("client.conf"),
                "[libdefaults]\ndefault_realm = SANDBOX.TEST\nudp_preference_limit = 1\ndns_lookup_kdc = false\nticket_lifetime = 10\n[realms]\nSANDBOX.TEST = {\nkdc = localhost:"
                        + ports.getLast() + "\n}\n");
        awaitLine(
                java(
                        "hdfs",
                        folder,
                        Stream.concat(
                                        Stream.of("io.parquetfileset.hdfs.HdfsServer", folder.toString()),
                                        ports.stream().limit(kerberos ? 3 : 2))
                                .toList()),
                folder,
                "READY");
        return new Hdfs(
                "hdfs://localhost:" + ports.get(0),
                "webhdfs://localhost:" + ports.get(1),
                folder.resolve("all.keytab"),
                krb5);
    }

    /** Returns the port of s3proxy, which has a bucket named {@code bucket}. */
    public int s3() throws IOException {
        return s3(true);
    }

    /** Without {@code signatures} it lets anyone in, for a front that does its own checks. */
    public int s3(boolean signatures) throws IOException {
        Path folder = Project.fresh(work.resolve(signatures ? "s3" : "open-s3"));
        int port = Project.freePort();
        Files.writeString(
                folder.resolve("s3.properties"),
                "s3proxy.endpoint=http://127.0.0.1:%d\ns3proxy.ignore-unknown-headers=%s\ns3proxy.authorization=%s\ns3proxy.identity=%s\ns3proxy.credential=%s\njclouds.provider=transient\njclouds.identity=x\njclouds.credential=x\n"
                        .formatted(port, !signatures, signatures ? "aws-v2-or-v4" : "none", S3_KEY, S3_SECRET));
        // Left alone, it logs every byte that it reads.
        Files.writeString(
                folder.resolve("logback.xml"),
                "<configuration><appender name='out' class='ch.qos.logback.core.ConsoleAppender'><encoder><pattern>%m%n</pattern></encoder></appender><root level='INFO'><appender-ref ref='out'/></root></configuration>");
        awaitLine(
                java(
                        "s3",
                        folder,
                        List.of(
                                "-Dlogback.configurationFile=logback.xml",
                                "org.gaul.s3proxy.Main",
                                "--properties",
                                "s3.properties")),
                folder,
                "Started");
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(ZonedDateTime.now(ZoneOffset.UTC));
        put(
                "http://127.0.0.1:" + port + "/bucket",
                "Date",
                date,
                "Authorization",
                "AWS " + S3_KEY + ":" + sign("HmacSHA1", S3_SECRET.getBytes(UTF_8), "PUT\n\n\n" + date + "\n/bucket"));
        return port;
    }

    public static Map<String, String> s3Credentials(int port) {
        return Map.of("Access Key ID", S3_KEY, "Secret Access Key", S3_SECRET, "Endpoint", "http://127.0.0.1:" + port);
    }

    /** Installs Azurite if need be, and returns the authority of a container in it. */
    public String azurite() throws IOException {
        Path folder = Project.fresh(work.resolve("azurite"));
        Path installed = Files.createDirectories(Project.ROOT.resolve("sandbox/target/azurite"));
        Path main = installed.resolve("node_modules/azurite/dist/src/blob/main.js");
        if (!Files.exists(main)
                && new ProcessBuilder(
                                        "npm",
                                        "install",
                                        "--prefix",
                                        installed.toString(),
                                        "--no-audit",
                                        "--no-fund",
                                        "--ignore-scripts",
                                        AZURITE)
                                .redirectErrorStream(true)
                                .redirectOutput(folder.resolve("npm.log").toFile())
                                .start()
                                .onExit()
                                .join()
                                .exitValue()
                        != 0) {
            throw new IOException("Cannot install Azurite; see " + folder.resolve("npm.log"));
        }
        // To copy a blob, Azurite calls itself by name. No lookup may leave the machine.
        Path lookup = Files.writeString(
                folder.resolve("loopback.js"),
                "require('dns').lookup = (name, options, done) => (done ?? options)(null, options?.all ? [{address: '127.0.0.1', family: 4}] : '127.0.0.1', 4);\n");
        int port = Project.freePort();
        ProcessBuilder node = new ProcessBuilder(
                        "node",
                        "--require",
                        lookup.toString(),
                        main.toString(),
                        "--blobHost",
                        "127.0.0.1",
                        "--blobPort",
                        "" + port,
                        "--disableTelemetry",
                        "--inMemoryPersistence",
                        "--silent",
                        "--skipApiVersionCheck")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("log").toFile());
        node.environment().put("AZURITE_ACCOUNTS", AZURE_ACCOUNT + ":" + AZURE_KEY);
        awaitLine(start(node), folder, "successfully");
        put(
                "http://127.0.0.1:" + port + "/" + AZURE_ACCOUNT + "/container?restype=container&" + azureSas(),
                "x-ms-version",
                "2019-12-12");
        return "container@" + AZURE_ACCOUNT + ".blob.localhost:" + port;
    }

    /** A signature for the whole account. */
    public static String azureSas() {
        String signature = sign(
                "HmacSHA256",
                Base64.getDecoder().decode(AZURE_KEY),
                String.join(
                        "\n",
                        AZURE_ACCOUNT,
                        "rwdlac",
                        "b",
                        "sco",
                        "",
                        "2099-01-01T00:00:00Z",
                        "",
                        "",
                        "2019-12-12",
                        ""));
        return "sv=2019-12-12&ss=b&srt=sco&sp=rwdlac&se=2099-01-01T00%3A00%3A00Z&sig="
                + URLEncoder.encode(signature, UTF_8);
    }

    /** Returns its plain port and, given a Kerberos realm, the port that needs Kerberos. */
    public List<Integer> metastore(Path warehouse, @Nullable Hdfs realm) throws IOException {
        Path folder = Project.fresh(work.resolve("metastore"));
        List<Integer> ports = List.of(Project.freePort(), Project.freePort());
        List<String> arguments = new ArrayList<>(List.of(
                "io.parquetfileset.metastore.MetastoreServer",
                "file://" + warehouse,
                ports.getFirst().toString()));
        if (realm != null) {
            arguments.addFirst("-Djava.security.krb5.conf=" + realm.krb5().resolveSibling("krb5.conf"));
            arguments.addAll(List.of(ports.getLast().toString(), realm.keytab().toString()));
        }
        awaitLine(java("metastore", folder, arguments), folder, "READY");
        return ports;
    }

    /** The rows of a table in the metastore's default database, without their partition columns, as Hive prints them. */
    public List<String> readWithHive(int metastorePort, String table) throws IOException {
        Path folder = Project.fresh(work.resolve("hive"));
        List<String> arguments = List.of(
                "-Duser.timezone=UTC",
                "--add-opens=java.base/java.net=ALL-UNNAMED",
                "io.parquetfileset.metastore.HiveReader",
                "" + metastorePort,
                table,
                "rows");
        if (java("metastore", folder, arguments).onExit().join().exitValue() != 0) {
            throw new IOException("Hive failed; see " + folder.resolve("log"));
        }
        return Files.readAllLines(folder.resolve("rows"));
    }

    /** Returns its address. */
    public String zooKeeper() throws IOException {
        Path folder = Project.fresh(work.resolve("zookeeper"));
        int port = Project.freePort();
        Files.writeString(
                folder.resolve("zoo.cfg"),
                "tickTime=1000\ndataDir=data\nclientPortAddress=127.0.0.1\nclientPort=" + port
                        + "\nadmin.enableServer=false\n");
        awaitLine(
                java(
                        "hdfs",
                        folder,
                        List.of(
                                "org.apache.zookeeper.server.ZooKeeperServerMain",
                                folder.resolve("zoo.cfg").toString())),
                folder,
                "binding to port");
        return "127.0.0.1:" + port;
    }

    private static String sign(String algorithm, byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance(algorithm);
            mac.init(new SecretKeySpec(key, algorithm));
            return Base64.getEncoder().encodeToString(mac.doFinal(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static void put(String url, String... headers) throws IOException {
        Rest.send(HttpRequest.newBuilder(URI.create(url)).headers(headers).PUT(HttpRequest.BodyPublishers.noBody()))
                .close();
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
