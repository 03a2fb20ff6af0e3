package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

/** The services that have no server to run here, as far as a read needs them. They prove the wiring and no more. */
final class StandIns implements AutoCloseable {
    static final String CLIENT_SECRET = "sandbox-client-secret";
    static final int GEN2_FOLDERS = 8;
    private static final String TOKEN = "sandbox-token";
    private static final String MODIFIED = "Mon, 01 Jan 2024 00:00:00 GMT";

    private final Queue<String> seen = new ConcurrentLinkedQueue<>();
    private final byte[] file;
    private final HttpServer plain;
    private final HttpsServer secure;

    /** Every data file has the bytes of {@code file}. This JVM trusts the stand-in's certificate, and no other, from now on. */
    StandIns(Path work, Path file) throws IOException, GeneralSecurityException {
        this.file = Files.readAllBytes(file);
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        plain = HttpServer.create(anyPort, 0);
        plain.createContext("/", this::awsTokensAndBucket);
        plain.createContext("/latest/", this::instanceMetadata);
        plain.createContext("/tenant/oauth2/token", this::azureTokens);
        plain.createContext("/webhdfs/", withToken(this::dataLakeGen1));
        plain.start();
        javax.net.ssl.SSLContext.setDefault(selfSigned(work.resolve("keys.p12")));
        secure = HttpsServer.create(anyPort, 0);
        secure.setHttpsConfigurator(new HttpsConfigurator(javax.net.ssl.SSLContext.getDefault()));
        secure.createContext("/", withToken(this::dataLakeGen2));
        secure.start();
    }

    /** For the sandbox's names. The store's password is {@code sandbox}. */
    static javax.net.ssl.SSLContext selfSigned(Path keys) throws IOException, GeneralSecurityException {
        String password = "sandbox";
        new ProcessBuilder(
                        Project.JAVA.resolveSibling("keytool").toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=sandbox",
                        "-ext",
                        "SAN=dns:localhost,dns:lake.dfs.localhost,dns:lake.blob.localhost,dns:devstoreaccount1.blob.localhost",
                        "-keystore",
                        keys.toString(),
                        "-storepass",
                        password)
                .start()
                .onExit()
                .join();
        KeyStore store = KeyStore.getInstance(keys.toFile(), password.toCharArray());
        javax.net.ssl.KeyManagerFactory own = javax.net.ssl.KeyManagerFactory.getInstance("PKIX");
        own.init(store, password.toCharArray());
        javax.net.ssl.TrustManagerFactory trusted = javax.net.ssl.TrustManagerFactory.getInstance("PKIX");
        trusted.init(store);
        javax.net.ssl.SSLContext context = javax.net.ssl.SSLContext.getInstance("TLS");
        context.init(own.getKeyManagers(), trusted.getTrustManagers(), null);
        return context;
    }

    String url() {
        return "http://127.0.0.1:" + plain.getAddress().getPort();
    }

    String gen1() {
        return "adl://lake.localhost:" + plain.getAddress().getPort();
    }

    String gen2() {
        return "abfss://container@lake.dfs.localhost:" + secure.getAddress().getPort();
    }

    /** The method, URI, body and authorization of each request so far. */
    List<String> requests() {
        return List.copyOf(seen);
    }

    private String record(HttpExchange exchange) throws IOException {
        String request = String.join(
                " ",
                exchange.getRequestMethod(),
                exchange.getRequestURI().toString(),
                new String(exchange.getRequestBody().readAllBytes(), UTF_8),
                exchange.getRequestHeaders().getFirst("Authorization"));
        seen.add(request);
        return request;
    }

    private HttpHandler withToken(HttpHandler handler) {
        return exchange -> {
            if (record(exchange).endsWith("Bearer " + TOKEN)) {
                handler.handle(exchange);
            } else {
                reply(exchange, 401, "refused");
            }
        };
    }

    private void azureTokens(HttpExchange exchange) throws IOException {
        if (record(exchange).matches(".*client_secret=" + CLIENT_SECRET + "[& ].*")) {
            reply(exchange, 200, "{'access_token':'" + TOKEN + "','expires_in':'3600','expires_on':'2000000000'}");
        } else {
            reply(exchange, 401, "refused");
        }
    }

    private void instanceMetadata(HttpExchange exchange) throws IOException {
        reply(
                exchange,
                200,
                record(exchange).contains("security-credentials/role")
                        ? "{'AccessKeyId':'machine','SecretAccessKey':'s','Token':'t','Expiration':'2099-01-01T00:00:00Z'}"
                        : "role");
    }

    private void awsTokensAndBucket(HttpExchange exchange) throws IOException {
        if (exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(404, -1);
            exchange.close();
            return;
        }
        reply(
                exchange,
                200,
                record(exchange).contains("Action=AssumeRole")
                        ? "<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>assumed</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></AssumeRoleResponse>"
                        : "<ListBucketResult></ListBucketResult>");
    }

    /** Every folder holds a.parquet. */
    private void dataLakeGen1(HttpExchange exchange) throws IOException {
        String uri = exchange.getRequestURI().toString();
        String status = "{'length':" + file.length
                + ",'pathSuffix':'%s','type':'%s','blockSize':1,'accessTime':0,'modificationTime':0,'replication':1,'permission':'770','owner':'o','group':'g','aclBit':false}";
        if (isAbsent(exchange)) {
            reply(
                    exchange,
                    404,
                    "{'RemoteException':{'exception':'FileNotFoundException','message':'absent','javaClassName':'java.io.FileNotFoundException'}}");
        } else if (uri.contains("op=OPEN")) {
            reply(exchange, 200, file);
        } else if (uri.contains("op=LISTSTATUS")) {
            reply(
                    exchange,
                    200,
                    "{'FileStatuses':{'FileStatus':["
                            + (uri.contains("listAfter") ? "" : status.formatted("a.parquet", "FILE")) + "]}}");
        } else {
            reply(
                    exchange,
                    200,
                    "{'FileStatus':" + status.formatted("", uri.contains("a.parquet") ? "FILE" : "DIRECTORY") + "}");
        }
    }

    /** An account with a hierarchical namespace, whose folder {@code set} holds {@code k=0/a.parquet} and so on. */
    private void dataLakeGen2(HttpExchange exchange) throws IOException {
        String uri = exchange.getRequestURI().toString();
        exchange.getResponseHeaders()
                .putAll(Map.of(
                        "ETag",
                        List.of("tag"),
                        "Last-Modified",
                        List.of(MODIFIED),
                        "x-ms-resource-type",
                        List.of("directory")));
        if (exchange.getRequestHeaders().getFirst("Host").contains(".blob.")) {
            exchange.getResponseHeaders().add("x-ms-is-hns-enabled", "true");
            exchange.sendResponseHeaders(uri.contains("restype=account") ? 200 : 400, -1);
            exchange.close();
        } else if (isAbsent(exchange) || exchange.getRequestMethod().equals("HEAD")) {
            exchange.sendResponseHeaders(isAbsent(exchange) ? 404 : 200, -1);
            exchange.close();
        } else if (uri.contains("resource=filesystem")) {
            String entry = "{'name':'set/k=%d%s','isDirectory':'%s','contentLength':'%d','etag':'tag','lastModified':'"
                    + MODIFIED + "'}";
            reply(
                    exchange,
                    200,
                    IntStream.range(0, GEN2_FOLDERS)
                            .mapToObj(k -> entry.formatted(k, "", true, 0)
                                    + (uri.contains("recursive=true")
                                            ? "," + entry.formatted(k, "/a.parquet", false, file.length)
                                            : ""))
                            .collect(joining(",", "{'paths':[", "]}")));
        } else {
            reply(exchange, 206, file);
        }
    }

    /** The stores here have nothing hidden, and no table's metadata. */
    private static boolean isAbsent(HttpExchange exchange) {
        return exchange.getRequestURI().toString().matches(".*(/|%2F|directory=)([_.]|metadata).*");
    }

    private static void reply(HttpExchange exchange, int status, String text) throws IOException {
        reply(exchange, status, Flow.json(text).getBytes(UTF_8));
    }

    private static void reply(HttpExchange exchange, int status, byte[] body) throws IOException {
        exchange.getResponseHeaders().add("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, body.length);
        try (OutputStream out = exchange.getResponseBody()) {
            out.write(body);
        }
    }

    @Override
    public void close() {
        plain.stop(0);
        secure.stop(0);
    }
}
