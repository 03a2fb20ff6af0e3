package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.parquetfileset.tasks.Workers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** A loopback server that answers each request by a rule, which can pass it on to a real one. */
final class Front implements AutoCloseable {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    /** The names of {@code headers} are in lower case. */
    record Request(String method, String path, String query, Map<String, String> headers, byte[] body) {
        String header(String name) {
            return headers.getOrDefault(name, "");
        }

        String text() {
            return new String(body, UTF_8);
        }

        /** Of the query or, failing that, of a form. */
        String parameter(String name) {
            return Stream.of((query.isEmpty() && method.equals("POST") ? text() : query).split("&"))
                    .filter(pair -> pair.startsWith(name + "="))
                    .map(pair -> URLDecoder.decode(pair.substring(name.length() + 1), UTF_8))
                    .findFirst()
                    .orElse("");
        }

        Request at(String otherPath, String otherQuery) {
            return new Request(method, otherPath, otherQuery, headers, body);
        }

        Reply passTo(String server) throws IOException {
            HttpRequest.Builder request = HttpRequest.newBuilder(
                            URI.create(server + path + (query.isEmpty() ? "" : "?" + query)))
                    .method(method, HttpRequest.BodyPublishers.ofByteArray(body));
            headers.forEach((name, value) -> {
                if (!name.matches("host|connection|content-length|expect|transfer-encoding|authorization|proxy-.*")) {
                    request.header(name, value);
                }
            });
            HttpResponse<byte[]> reply =
                    Workers.result(CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()));
            return new Reply(reply.statusCode(), reply.headers().map(), reply.body());
        }
    }

    record Reply(int status, Map<String, List<String>> headers, byte[] body) {
        static Reply of(int status, String text) {
            return new Reply(
                    status,
                    Map.of("Content-Type", List.of(text.startsWith("<") ? "application/xml" : "application/json")),
                    text.getBytes(UTF_8));
        }
    }

    interface Rule {
        Reply answer(Request request) throws IOException;
    }

    private final HttpServer server;

    /** Without {@code tls}, plain HTTP. */
    Front(SSLContext tls, Rule rule) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        // Past this limit, the server drops each connection after a reply that says it stays open.
        System.setProperty("sun.net.httpserver.maxIdleConnections", "100000");
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        server = tls == null ? HttpServer.create(anyPort, 256) : HttpsServer.create(anyPort, 256);
        if (server instanceof HttpsServer secure) {
            secure.setHttpsConfigurator(new HttpsConfigurator(tls));
        }
        server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
        server.createContext("/", exchange -> serve(exchange, rule));
        server.start();
    }

    private static void serve(HttpExchange exchange, Rule rule) throws IOException {
        try (exchange) {
            Map<String, String> headers = new HashMap<>();
            exchange.getRequestHeaders()
                    .forEach((name, values) -> headers.put(name.toLowerCase(Locale.ROOT), values.getFirst()));
            URI uri = exchange.getRequestURI();
            Reply reply = rule.answer(new Request(
                    exchange.getRequestMethod(),
                    uri.getRawPath(),
                    requireNonNullElse(uri.getRawQuery(), ""),
                    headers,
                    exchange.getRequestBody().readAllBytes()));
            reply.headers().forEach((name, values) -> {
                if (!name.matches("(?i)transfer-encoding|connection")) {
                    exchange.getResponseHeaders().put(name, values);
                }
            });
            boolean empty =
                    reply.body().length == 0 || exchange.getRequestMethod().equals("HEAD");
            exchange.sendResponseHeaders(reply.status(), empty ? -1 : reply.body().length);
            if (!empty) {
                exchange.getResponseBody().write(reply.body());
            }
        }
    }

    int port() {
        return server.getAddress().getPort();
    }

    String url() {
        return "http://127.0.0.1:" + port();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
