package io.parquetfileset.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.parquetfileset.services.S3StorageCredentials;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Against a stand-in with S3's limit on one copy, since no server at hand holds such an object. */
class LargeObjectTest {
    private static final long SIZE = (5L << 30) + 1;

    private final List<String> steps = new CopyOnWriteArrayList<>();

    private void answer(HttpExchange exchange) throws IOException {
        String query = String.valueOf(exchange.getRequestURI().getQuery());
        String range = exchange.getRequestHeaders().getFirst("x-amz-copy-source-range");
        exchange.getRequestBody().readAllBytes();
        switch (exchange.getRequestMethod()) {
            case "HEAD" -> {
                exchange.getResponseHeaders().add("Content-Length", Long.toString(SIZE));
                exchange.getResponseHeaders().add("Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT");
                exchange.sendResponseHeaders(200, -1);
            }
            case "PUT" -> {
                steps.add(range == null ? "whole" : range);
                reply(
                        exchange,
                        range == null ? 400 : 200,
                        range == null
                                ? "<Error><Code>InvalidRequest</Code></Error>"
                                : "<CopyPartResult><ETag>e</ETag></CopyPartResult>");
            }
            case "POST" -> {
                steps.add(query.contains("uploadId") ? "complete" : "begin");
                reply(exchange, 200, "<Result><UploadId>u</UploadId></Result>");
            }
            default -> {
                steps.add(exchange.getRequestMethod() + " " + exchange.getRequestURI());
                exchange.sendResponseHeaders(204, -1);
            }
        }
        exchange.close();
    }

    private static void reply(HttpExchange exchange, int status, String xml) throws IOException {
        exchange.sendResponseHeaders(status, xml.length());
        exchange.getResponseBody().write(xml.getBytes(UTF_8));
    }

    @Test
    void aFileThatIsTooLargeForOneCopyIsMovedInParts() throws IOException {
        HttpServer server =
                HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0, "/", this::answer);
        server.start();
        try {
            S3StorageCredentials credentials = new S3StorageCredentials();
            Flow.reader("s3://bucket")
                    .service(
                            "Storage Credentials",
                            credentials,
                            "Access Key ID",
                            "key",
                            "Secret Access Key",
                            "secret",
                            "Endpoint",
                            "http://127.0.0.1:" + server.getAddress().getPort());
            Stores.at("s3://bucket", credentials.access()).move("a", "b");
        } finally {
            server.stop(0);
        }
        assertThat(steps)
                .hasSize(10)
                .startsWith("whole", "begin", "bytes=0-1073741823")
                .endsWith("bytes=5368709120-5368709120", "complete", "DELETE /bucket/a");
    }
}
