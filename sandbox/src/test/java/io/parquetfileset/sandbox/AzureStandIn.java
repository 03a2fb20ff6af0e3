package io.parquetfileset.sandbox;

import io.parquetfileset.sandbox.Front.Reply;
import io.parquetfileset.sandbox.Front.Request;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import javax.net.ssl.SSLContext;

/** Azure's token services for the application {@code client}, and before Azurite a check of their tokens. */
final class AzureStandIn implements AutoCloseable {
    static final String TOKEN = "sandbox-entra-token";

    final Front tokens;
    private final Front storage;
    private final String assertion;
    private final String azurite;

    /** {@code assertion} is what a pod must show, and {@code container} is Azurite's. */
    AzureStandIn(String container, String assertion, SSLContext tls) throws IOException {
        this.assertion = assertion;
        azurite = "http://" + container.replaceFirst(".*@", "");
        tokens = new Front(null, this::token);
        storage = new Front(tls, this::blobs);
    }

    String url() {
        return "abfss://container@" + Servers.AZURE_ACCOUNT + ".blob.localhost:" + storage.port();
    }

    private Reply token(Request request) {
        boolean proven = request.path().equals("/machine")
                ? request.header("metadata").equals("true")
                        && request.parameter("resource").equals("https://storage.azure.com/")
                : request.path().equals("/tenant/oauth2/v2.0/token")
                        && request.parameter("client_assertion").equals(assertion)
                        && request.parameter("scope").equals("https://storage.azure.com/.default");
        return proven && request.parameter("client_id").equals("client")
                ? Reply.of(
                        200,
                        Flow.json("{'access_token':'" + TOKEN + "','expires_in':'3600','expires_on':'4000000000'}"))
                : Reply.of(400, Flow.json("{'error':'invalid_request','error_description':'Identity not found'}"));
    }

    private Reply blobs(Request request) throws IOException {
        if (!request.header("authorization").equals("Bearer " + TOKEN)) {
            return Reply.of(401, "");
        }
        request.headers()
                .computeIfPresent(
                        "x-ms-copy-source",
                        (name, source) -> source.replaceFirst("https://[^/]*", azurite) + "?" + Servers.azureSas());
        return request.at(request.path(), (request.query().isEmpty() ? "" : request.query() + "&") + Servers.azureSas())
                .passTo(azurite);
    }

    @Override
    public void close() {
        tokens.close();
        storage.close();
    }
}
