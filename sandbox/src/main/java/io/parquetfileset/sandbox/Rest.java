package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** NiFi's REST API. */
public final class Rest {
    static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String base;

    Rest(String base) {
        this.base = base;
    }

    public JsonNode get(String path) {
        return call("GET", path, null);
    }

    /** {@code body} is anything that Jackson can write. */
    public JsonNode call(String method, String path, @Nullable Object body) {
        try {
            HttpRequest.BodyPublisher content = body == null
                    ? HttpRequest.BodyPublishers.noBody()
                    : HttpRequest.BodyPublishers.ofByteArray(JSON.writeValueAsBytes(body));
            try (InputStream reply = send(
                    request(path).header("Content-Type", "application/json").method(method, content))) {
                return JSON.readTree(reply);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates a component. */
    JsonNode create(String path, Map<String, ?> component) {
        return call("POST", path, Map.of("revision", Map.of("version", 0), "component", component));
    }

    /** Changes something of the component at {@code path}, at its present revision. */
    public JsonNode update(String path, String part, Map<String, ?> change) {
        Map<String, Object> body = new HashMap<>(change);
        body.put("revision", get(path).path("revision"));
        return call("PUT", path + part, body);
    }

    InputStream download(String path) throws IOException {
        return send(request(path));
    }

    /** Makes one of NiFi's asynchronous requests, and returns its final state, which lies under {@code key}. */
    public JsonNode ask(String path, String key, @Nullable Object body) {
        JsonNode[] state = {call("POST", path, body).path(key)};
        String own = path + "/"
                + state[0].path(state[0].has("requestId") ? "requestId" : "id").asText();
        Project.await(path, Duration.ofMinutes(2), () -> {
            state[0] = get(own).path(key);
            return state[0].path("finished").asBoolean()
                    || state[0].path("complete").asBoolean();
        });
        call("DELETE", own, null);
        return state[0];
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create(base + "/nifi-api" + path)).timeout(Duration.ofMinutes(2));
    }

    public static InputStream send(HttpRequest.Builder builder) throws IOException {
        HttpRequest request = builder.build();
        try {
            HttpResponse<InputStream> response = HTTP.send(request, HttpResponse.BodyHandlers.ofInputStream());
            if (response.statusCode() >= 300) {
                throw new IOException("%s gave %d: %s"
                        .formatted(
                                request,
                                response.statusCode(),
                                new String(response.body().readAllBytes(), UTF_8)));
            }
            return response.body();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
