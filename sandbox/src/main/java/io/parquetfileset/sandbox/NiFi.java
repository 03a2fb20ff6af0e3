package io.parquetfileset.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One NiFi node with the default heap of 1 GB, in a folder of its own. */
public final class NiFi implements AutoCloseable {
    private final Path home;
    private final int port = Project.freePort();
    private final Rest rest = new Rest(url());
    private final List<String> jvmOptions = new ArrayList<>();
    private final Map<String, Integer> imports = new HashMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private @Nullable Process process;

    /** Lays out a node that has not been started, without the product's NAR. */
    public NiFi(Path home, Map<String, String> properties) throws IOException {
        this.home = Project.fresh(home.toAbsolutePath());
        Files.createDirectories(home.resolve("extensions"));
        Files.createDirectories(home.resolve("conf"));
        Map<String, String> own = new TreeMap<>(properties);
        own.put("nifi.web.http.port", Integer.toString(port));
        own.put("nifi.nar.library.directory", library().toString());
        for (String name : List.of("nifi.properties", "state-management.xml", "logback.xml")) {
            try (InputStream template = requireNonNull(NiFi.class.getResourceAsStream("/conf/" + name))) {
                String text = new String(template.readAllBytes(), UTF_8)
                        .replace("@ZOOKEEPER@", own.getOrDefault("nifi.zookeeper.connect.string", ""));
                Files.writeString(
                        home.resolve("conf").resolve(name),
                        name.endsWith(".xml")
                                ? text
                                : text
                                        + own.entrySet().stream()
                                                .map(Object::toString)
                                                .collect(joining("\n", "", "\n")));
            }
        }
    }

    /** A node with the product's NAR, not yet started. */
    public static NiFi withProduct(Path home) throws IOException {
        return new NiFi(home, Map.of()).install(Project.nar("nifi-parquet-fileset-nar"));
    }

    private static Path library() {
        return Project.ROOT.resolve("sandbox/target/nifi-lib");
    }

    /** Puts a NAR into {@code extensions}, before the start or while NiFi runs. */
    public NiFi install(Path nar) throws IOException {
        Files.move(
                Files.copy(nar, home.resolve("arriving.nar")),
                home.resolve("extensions").resolve(nar.getFileName()));
        return this;
    }

    public NiFi withJvmOptions(List<String> options) {
        jvmOptions.addAll(options);
        return this;
    }

    public NiFi withEnvironment(Map<String, String> variables) {
        environment.putAll(variables);
        return this;
    }

    public String url() {
        return "http://127.0.0.1:" + port;
    }

    public Rest rest() {
        return rest;
    }

    public Path log() {
        return home.resolve("nifi.log");
    }

    public long pid() {
        return requireNonNull(process).pid();
    }

    /** Starts the process, or starts it again with what it has stored. */
    public NiFi launch() throws IOException {
        List<String> arguments = new ArrayList<>(List.of(
                "-Xms1g",
                "-Xmx1g",
                "-Dnifi.properties.file.path=conf/nifi.properties",
                "-Djava.io.tmpdir=" + Files.createDirectories(home.resolve("tmp"))));
        arguments.add("-Dorg.apache.nifi.management.server.address=127.0.0.1:" + Project.freePort());
        arguments.addAll(jvmOptions);
        arguments.addAll(List.of("-cp", "conf" + File.pathSeparator + library().resolve("*"), "org.apache.nifi.NiFi"));
        ProcessBuilder builder = Project.java(log(), arguments).directory(home.toFile());
        builder.environment().putAll(environment);
        process = Project.start(builder);
        return this;
    }

    /** As {@link #launch}, and waits until NiFi answers. */
    public NiFi start() throws IOException {
        launch();
        await("NiFi to start", () -> rest.get("/flow/process-groups/root").has("processGroupFlow"));
        return this;
    }

    /** Waits for a condition that may fail while NiFi is not ready. */
    public void await(String what, BooleanSupplier condition) {
        Project.await(what + "; see " + log(), Duration.ofMinutes(4), () -> {
            if (!requireNonNull(process).isAlive()) {
                throw new IllegalStateException("NiFi ended; see " + log());
            }
            try {
                return condition.getAsBoolean();
            } catch (UncheckedIOException notYet) {
                return false;
            }
        });
    }

    /** A new, empty process group on the canvas. */
    public Group group(String name) {
        return new Group(
                rest,
                rest.create(
                                "/process-groups/root/process-groups",
                                Map.of("name", name, "position", Map.of("x", 0, "y", 0)))
                        .path("id")
                        .asText());
    }

    /** Imports a flow definition, with these values in place of its parameters' own. */
    public Group importFlow(Path definition, Map<String, String> parameters) throws IOException {
        String text = Files.readString(definition);
        String name = Rest.JSON.readTree(text).at("/flowContents/name").asText();
        // NiFi would keep the values of a parameter context that already has this name.
        int copy = imports.merge(name, 1, Integer::sum);
        JsonNode flow =
                Rest.JSON.readTree(copy == 1 ? text : text.replace('"' + name + '"', '"' + name + " " + copy + '"'));
        for (JsonNode context : flow.path("parameterContexts")) {
            for (JsonNode parameter : context.path("parameters")) {
                if (parameters.get(parameter.path("name").asText()) instanceof String value) {
                    ((ObjectNode) parameter).put("value", value);
                }
            }
        }
        Map<String, Object> upload = Map.of(
                "groupId",
                "root",
                "groupName",
                flow.at("/flowContents/name").asText(),
                "positionDTO",
                Map.of("x", 0, "y", 0),
                "revisionDTO",
                Map.of("version", 0, "clientId", "sandbox"),
                "flowSnapshot",
                flow);
        return new Group(
                rest,
                rest.call("POST", "/process-groups/root/process-groups/import", upload)
                        .path("id")
                        .asText());
    }

    /** Ends the process as {@code kill -9} does. */
    public void kill() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() {
        kill();
    }
}
