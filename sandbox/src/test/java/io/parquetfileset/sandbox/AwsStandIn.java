package io.parquetfileset.sandbox;

import io.parquetfileset.sandbox.Front.Reply;
import io.parquetfileset.sandbox.Front.Request;
import io.parquetfileset.testing.Flow;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;

/** AWS's token services, and before s3proxy a check of each request's key and session token. It checks no signature. */
final class AwsStandIn implements AutoCloseable {
    static final String ROLE = "arn:aws:iam::123456789012:role/pod";
    static final String TEMPORARY_SECRET = "sandbox-temporary-secret";
    static final String SESSION = "sandbox-session-of-";

    /** What S3 does beyond s3proxy. */
    interface Behaviour {
        Reply answer(Request request, Front.Rule s3proxy) throws IOException;
    }

    static final Behaviour PLAIN = (request, s3proxy) -> s3proxy.answer(request);

    final Front front;
    final Queue<Request> requests = new ConcurrentLinkedQueue<>();
    volatile Behaviour behaviour = PLAIN;
    private final int s3proxy;
    private final String token;

    /** {@code token} is what a pod or a container must show. */
    AwsStandIn(int s3proxy, String token, SSLContext tls) throws IOException {
        this.s3proxy = s3proxy;
        this.token = token;
        front = new Front(tls, this::answer);
    }

    static Reply error(int status, String code, String message) {
        return Reply.of(status, "<Error><Code>%s</Code><Message>%s</Message></Error>".formatted(code, message));
    }

    static String keyOf(Request request) {
        return request.header("authorization").replaceFirst(".*Credential=([^/]*)/.*", "$1");
    }

    private String issued(String kind) {
        return kind + "-" + Integer.toHexString(token.hashCode());
    }

    private Reply answer(Request request) throws IOException {
        String action = request.parameter("Action");
        if (request.path().equals("/container")) {
            return request.header("authorization").equals(token)
                    ? Reply.of(
                            200,
                            Flow.json(
                                    "{'AccessKeyId':'%s','SecretAccessKey':'%s','Token':'%s%1$s','Expiration':'2099-01-01T00:00:00Z'}"
                                            .formatted(issued("container"), TEMPORARY_SECRET, SESSION)))
                    : Reply.of(401, Flow.json("{'code':'Unauthorized','message':'Wrong token'}"));
        }
        if (action.equals("AssumeRoleWithWebIdentity")) {
            return request.parameter("WebIdentityToken").equals(token)
                            && request.parameter("RoleArn").equals(ROLE)
                    ? grant(action, "web")
                    : Reply.of(
                            400,
                            "<ErrorResponse><Error><Code>InvalidIdentityToken</Code><Message>Wrong token</Message></Error></ErrorResponse>");
        }
        String key = keyOf(request);
        boolean temporary =
                Stream.of("web", "container", "assumed").map(this::issued).anyMatch(key::equals);
        if (temporary ? !request.header("x-amz-security-token").equals(SESSION + key) : !key.equals(Servers.S3_KEY)) {
            return error(403, "InvalidAccessKeyId", "Unknown key");
        }
        if (action.equals("AssumeRole")) {
            return grant(action, "assumed");
        }
        requests.add(request);
        return behaviour.answer(request, passed -> {
            Map<String, String> headers = new HashMap<>(passed.headers());
            headers.keySet().removeIf(name -> name.matches(".*server-side-encryption.*|x-amz-acl"));
            return new Request(passed.method(), passed.path(), passed.query(), headers, passed.body())
                    .passTo("http://127.0.0.1:" + s3proxy);
        });
    }

    private Reply grant(String action, String kind) {
        return Reply.of(
                200,
                "<%1$sResponse><%1$sResult><Credentials><AccessKeyId>%2$s</AccessKeyId><SecretAccessKey>%3$s</SecretAccessKey><SessionToken>%4$s%2$s</SessionToken><Expiration>2099-01-01T00:00:00Z</Expiration></Credentials></%1$sResult></%1$sResponse>"
                        .formatted(action, issued(kind), TEMPORARY_SECRET, SESSION));
    }

    @Override
    public void close() {
        front.close();
    }
}
