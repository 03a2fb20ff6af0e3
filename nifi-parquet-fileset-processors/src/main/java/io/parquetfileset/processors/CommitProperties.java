package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parquetfileset.schema.Json;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.table.FileChange;
import io.parquetfileset.write.ReportedFile;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.util.StandardValidators;
import org.jspecify.annotations.Nullable;

/** The properties of the processors that commit files, and the report of those files. */
final class CommitProperties {
    static final PropertyDescriptor KEEP_REPLACED = keepReplaced().build();
    static final PropertyDescriptor REPORT_FILES = Descriptors.flag(
                    "Report Files",
                    false,
                    "Whether each commit names its files to the flow.",
                    "Adds the relationship files, which gets a FlowFile for each commit.",
                    "Only attributes count them.")
            .build();
    static final Relationship FILES = Descriptors.relationship(
            "files",
            "With Report Files, for each commit: JSON Lines with the action (added or removed), url, partition, rows and bytes of each file.");

    private record Line(String action, String url, Map<String, @Nullable String> partition, long rows, long bytes) {}

    private CommitProperties() {}

    static PropertyDescriptor.Builder keepReplaced() {
        return Descriptors.withDefault(
                        "Keep Replaced Files",
                        "24 hours",
                        "How long replaced files stay under _fileset, for readers that are behind and for recovery. It should outlast the longest pause of any reader.")
                .addValidator(StandardValidators.TIME_PERIOD_VALIDATOR);
    }

    /** Sends the report of one commit, if it changed anything. */
    static void report(ProcessSession session, List<FlowFile> parents, String directory, List<ReportedFile> changes) {
        if (changes.isEmpty()) {
            return;
        }
        FlowFile report = session.write(parents.isEmpty() ? session.create() : session.create(parents), out -> {
            for (ReportedFile change : changes) {
                Map<String, @Nullable String> partition = new LinkedHashMap<>();
                change.facts().values().forEach(value -> partition.put(value.column(), value.text()));
                FileChange file = change.file();
                out.write((Json.write(new Line(
                                        file.added() ? "added" : "removed",
                                        change.location(),
                                        partition,
                                        file.rows(),
                                        file.bytes()))
                                + "\n")
                        .getBytes(UTF_8));
            }
        });
        session.transfer(
                session.putAllAttributes(
                        session.removeAllAttributes(
                                report,
                                Set.of(
                                        "avro.schema",
                                        Attributes.FRAGMENT_ID,
                                        Attributes.FRAGMENT_INDEX,
                                        Attributes.FRAGMENT_COUNT)),
                        Map.of(
                                Attributes.MIME_TYPE,
                                "application/json",
                                Attributes.DIRECTORY,
                                directory,
                                Attributes.RECORD_COUNT,
                                Integer.toString(changes.size()),
                                "filename",
                                report.getAttribute("uuid") + ".jsonl")),
                FILES);
    }
}
