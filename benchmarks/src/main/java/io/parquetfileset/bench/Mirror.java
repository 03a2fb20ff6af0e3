package io.parquetfileset.bench;

import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Relay;
import io.parquetfileset.sandbox.Rest;
import io.parquetfileset.sandbox.Servers;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A copy of a local folder on s3proxy, behind a relay that holds each request back. */
final class Mirror implements AutoCloseable {
    private final Servers servers;
    private final int port;
    private final Relay relay;
    private final Set<Path> copied = new HashSet<>();

    Mirror(Path work) throws IOException {
        servers = new Servers(work);
        port = servers.s3(false);
        relay = new Relay(port);
        relay.delay(SmallFiles.LATENCY);
    }

    /** Brings the copy up to date, and returns the properties that name it. */
    Map<String, String> of(Path folder, Group group) throws IOException {
        Set<Path> files;
        try (Stream<Path> all = Files.walk(folder)) {
            files = all.filter(Files::isRegularFile).map(folder::relativize).collect(Collectors.toSet());
        }
        for (Path file : List.copyOf(copied)) {
            if (!files.contains(file) && copied.remove(file)) {
                Rest.send(request(file).DELETE()).close();
            }
        }
        for (Path file : files) {
            if (copied.add(file)) {
                Rest.send(request(file).PUT(HttpRequest.BodyPublishers.ofFile(folder.resolve(file))))
                        .close();
            }
        }
        return Map.of(
                "Directory",
                "s3://bucket/mirror",
                "Storage Credentials",
                group.service("S3StorageCredentials", Servers.s3Credentials(relay.port())));
    }

    private HttpRequest.Builder request(Path file) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/bucket/mirror/" + file));
    }

    @Override
    public void close() throws IOException {
        try (servers) {
            relay.close();
        }
    }
}
