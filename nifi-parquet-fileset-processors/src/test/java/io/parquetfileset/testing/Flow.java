package io.parquetfileset.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.parquetfileset.processors.DeleteParquetRows;
import io.parquetfileset.processors.ReadParquetFileSet;
import io.parquetfileset.processors.WriteParquetPartitioned;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.controller.VerifiableControllerService;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.util.MockComponentLog;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** One processor in NiFi's test runner, with NiFi's real record services. Properties go as name, value, name, value. */
public final class Flow {
    public final TestRunner runner;

    public Flow(Class<? extends Processor> type, Object directory, String... properties) {
        runner = TestRunners.newTestRunner(type);
        runner.setValidateExpressionUsage(false);
        if (directory != null) {
            runner.setProperty("Directory", directory.toString());
        }
        set(properties);
    }

    public static Flow reader(Object directory, String... properties) {
        return new Flow(ReadParquetFileSet.class, directory, properties);
    }

    /** Of JSON, with an inferred schema. */
    public static Flow writer(Object directory, String... properties) {
        return new Flow(WriteParquetPartitioned.class, directory, properties)
                .service("Record Reader", new JsonTreeReader());
    }

    /** With the default Input Format, and no Record Reader. */
    public static Flow textWriter(Object directory, String... properties) {
        return new Flow(WriteParquetPartitioned.class, directory, properties);
    }

    public static Flow parquetWriter(Object directory, String... properties) {
        return new Flow(WriteParquetPartitioned.class, directory, properties).set("Input Format", "Parquet");
    }

    public static Flow deleter(Object directory, String filter, String... properties) {
        return new Flow(DeleteParquetRows.class, directory, "Row Filter", filter).set(properties);
    }

    /** With the default Input Format. */
    public static Flow upserter(Object directory, String keyColumns, String... properties) {
        return textWriter(directory, "Write Mode", "Upsert", "Key Columns", keyColumns)
                .set(properties);
    }

    /** The lines of a read that must succeed. */
    public static List<String> read(Object directory, String... properties) {
        return reader(directory, properties).run().succeeded().lines();
    }

    public Flow set(String... properties) {
        for (int i = 0; i < properties.length; i += 2) {
            runner.setProperty(properties[i], properties[i + 1]);
        }
        return this;
    }

    public Flow service(String property, ControllerService service, String... properties) {
        String id = UUID.randomUUID().toString();
        try {
            runner.addControllerService(id, service);
        } catch (InitializationException e) {
            throw new IllegalStateException(e);
        }
        for (int i = 0; i < properties.length; i += 2) {
            runner.setProperty(service, properties[i], properties[i + 1]);
        }
        runner.enableControllerService(service);
        return set(property, id);
    }

    public Flow service(String property, ControllerService service, Map<String, String> properties) {
        return service(
                property,
                service,
                properties.entrySet().stream()
                        .flatMap(each -> Stream.of(each.getKey(), each.getValue()))
                        .toArray(String[]::new));
    }

    /** All that the processor has let out: attributes, log messages with their causes, and provenance. */
    public String everythingSaid() {
        StringWriter said = new StringWriter();
        MockComponentLog log = runner.getLogger();
        Stream.of(log.getErrorMessages(), log.getWarnMessages(), log.getInfoMessages(), log.getDebugMessages())
                .flatMap(List::stream)
                .forEach(message -> {
                    said.append(message.getMsg()).append(Arrays.toString(message.getArgs()));
                    if (message.getThrowable() != null) {
                        message.getThrowable().printStackTrace(new PrintWriter(said));
                    }
                });
        runner.getProcessor()
                .getRelationships()
                .forEach(relationship -> all(relationship.getName())
                        .forEach(flowFile ->
                                said.append(flowFile.getAttributes().toString()).append(flowFile.getContent())));
        runner.getProvenanceEvents()
                .forEach(event -> said.append(event.getTransitUri()).append(event.getDetails()));
        return said.toString();
    }

    public Flow recordWriter(ControllerService writer, String... properties) {
        return set("Output Format", "Record Writer").service("Record Writer", writer, properties);
    }

    /** Queues each text as a FlowFile, or an empty one if the queue has none, and runs until the queue is empty. */
    public Flow run(String... contents) {
        runner.clearTransferState();
        Arrays.stream(contents).forEach(content -> runner.enqueue(content.getBytes(UTF_8)));
        if (runner.isQueueEmpty()) {
            runner.enqueue("");
        }
        for (int i = 0; i < 1000 && !runner.isQueueEmpty(); i++) {
            runner.run(1, false);
        }
        runner.assertQueueEmpty();
        return this;
    }

    public Flow run(byte[] content, Map<String, String> attributes) {
        // The runner gives a FlowFile a new UUID, which a retry does not.
        runner.enqueue(content, attributes).putAttributes(attributes);
        return run();
    }

    public Flow run(Map<String, String> attributes) {
        return run(new byte[0], attributes);
    }

    public Flow run(Path content) throws IOException {
        return run(Files.readAllBytes(content), Map.of());
    }

    public Flow run(MockFlowFile again) {
        return run(again.toByteArray(), again.getAttributes());
    }

    /** One tick of the schedule, without input. */
    public Flow tick() {
        runner.setIncomingConnection(false);
        runner.setNonLoopConnection(false);
        runner.clearTransferState();
        runner.run(1, false);
        return this;
    }

    /** Starts a reader, and stops it at back pressure, which its first unit brings. That unit is JSON. */
    public Flow stopAfterOneUnit(boolean scheduled) {
        recordWriter(
                new JsonRecordSetWriter() {
                    @Override
                    public RecordSetWriter createWriter(
                            ComponentLog log, RecordSchema schema, OutputStream out, Map<String, String> variables)
                            throws IOException, SchemaNotFoundException {
                        runner.setRelationshipUnavailable("success");
                        return super.createWriter(log, schema, out, variables);
                    }
                },
                "output-grouping",
                "output-oneline");
        // A scheduled run would wait out the back pressure, were its failure not looped back.
        runner.setIncomingConnection(true);
        runner.setNonLoopConnection(!scheduled);
        runner.clearTransferState();
        if (!scheduled && runner.isQueueEmpty()) {
            runner.enqueue("");
        }
        runner.run(1, true);
        runner.setRelationshipAvailable("success");
        return set("Output Format", "JSON Lines");
    }

    public List<MockFlowFile> all(String relationship) {
        return runner.getFlowFilesForRelationship(relationship);
    }

    public MockFlowFile one(String relationship) {
        assertThat(all(relationship))
                .as("%s; errors: %s", relationship, errors())
                .hasSize(1);
        return all(relationship).getFirst();
    }

    public List<String> errors() {
        return all("failure").stream()
                .map(flowFile -> flowFile.getAttribute("fileset.error"))
                .toList();
    }

    public String error() {
        return one("failure").getAttribute("fileset.error");
    }

    public Flow succeeded() {
        assertThat(errors()).isEmpty();
        return this;
    }

    public List<String> lines() {
        return all("success").stream()
                .flatMap(flowFile -> new String(flowFile.toByteArray(), UTF_8).lines())
                .toList();
    }

    public long total(String attribute) {
        return Long.parseLong(one("original").getAttribute(attribute));
    }

    public String logged() {
        return Stream.of(
                        runner.getLogger().getErrorMessages(),
                        runner.getLogger().getWarnMessages())
                .flatMap(List::stream)
                .map(message -> message.getMsg() + Arrays.toString(message.getArgs()))
                .collect(joining("\n"));
    }

    public String invalidity() {
        return ((MockProcessContext) runner.getProcessContext())
                .validate().stream()
                        .filter(result -> !result.isValid())
                        .map(ValidationResult::toString)
                        .collect(joining("\n"));
    }

    public List<String> verify() {
        return ((VerifiableProcessor) runner.getProcessor())
                .verify(runner.getProcessContext(), runner.getLogger(), Map.of()).stream()
                        .map(result -> result.getOutcome() + " " + result.getExplanation())
                        .toList();
    }

    /** The outcome and explanation of the last step of Verify on a service. */
    public static String verify(ControllerService service, Map<String, String> properties) {
        TestRunner runner = reader("unused").service("Catalog", service, properties).runner;
        ConfigVerificationResult result = ((VerifiableControllerService) service)
                .verify(
                        new MockConfigurationContext(
                                service,
                                properties.entrySet().stream()
                                        .collect(toMap(
                                                each -> service.getPropertyDescriptor(each.getKey()),
                                                Map.Entry::getValue)),
                                null,
                                null),
                        runner.getLogger(),
                        Map.of())
                .getLast();
        return result.getOutcome() + " " + result.getExplanation();
    }

    /** JSON written with single quotes, to spare the tests their escapes. */
    public static String json(String text) {
        return text.replace('\'', '"');
    }

    public static String[] jsons(String... texts) {
        return Arrays.stream(texts).map(Flow::json).toArray(String[]::new);
    }

    /** The visible files below a folder, as relative paths. */
    public static List<String> files(Path folder) throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        try (Stream<Path> all = Files.walk(folder)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> folder.toUri().relativize(file.toUri()).getPath())
                    .filter(path -> !path.startsWith("_fileset/"))
                    .sorted()
                    .toList();
        }
    }
}
