package io.parquetfileset.processors;

import io.parquetfileset.catalog.WriteTarget;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Storage;
import io.parquetfileset.table.TargetSchema;
import io.parquetfileset.table.WritableFolder;
import io.parquetfileset.table.WriteProbe;
import io.parquetfileset.text.input.TextOptions;
import io.parquetfileset.write.Upsert;
import io.parquetfileset.write.WriteSettings;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.nifi.logging.ComponentLog;

/** What Verify shows of the writer: all that a run would say before it has seen a row. */
final class WritePreview {
    private WritePreview() {}

    static void run(Settings settings, ComponentLog log, BiConsumer<String, String> report) throws IOException {
        WriteTarget target = WriterProperties.destination(settings, "");
        Storage storage = target.storage();
        report.accept(
                "Find files",
                "[%s] %s"
                        .formatted(
                                storage.describe(""),
                                storage.stat("") != null ? "exists." : "does not exist yet, and will be created."));
        WriteSettings write = WriterProperties.writeSettings(settings, target);
        TargetSchema stored = target.schema(
                new WritableFolder(storage, InstantSource.system()).probe(), write.zone(), write.resources());
        StructType schema = stored.load();
        List<String> declared = InputProperties.usesRecordReader(settings)
                ? new RecordSource(settings, log).declaredColumns(settings.attributes())
                : List.of();
        if (!declared.isEmpty()) {
            Names given = new Names(declared);
            target.template().columns().forEach(name -> given.require(name, "Partition By"));
        }
        // A folder that another tool wrote has its partition columns only in its paths.
        List<String> known = Stream.of(
                        schema.names(),
                        declared,
                        write.declared().columns().names(),
                        target.template().keys())
                .flatMap(List::stream)
                .distinct()
                .toList();
        if (schema.size() + declared.size() > 0) {
            Names names = new Names(known);
            target.template().columns().forEach(name -> names.require(name, "Partition By"));
            write.options().requireColumns(names);
            if (WriterProperties.upsert(settings) instanceof Upsert.Rules upsert) {
                upsert.requireColumns(names);
            }
        }
        if (!InputProperties.usesRecordReader(settings)
                && !settings.flag(InputProperties.HEADER)
                && schema.size() + write.declared().columns().size() == 0) {
            throw new FileSetException(TextOptions.NO_NAMES);
        }
        Names typed = new Names(schema);
        if (target.template().columns().stream().allMatch(name -> typed.find(name) >= 0)) {
            stored.admit(
                    List.of(),
                    target.template().bind(schema, write.zone(), true).dependsOnZone());
        }
        report.accept(
                "Read schema",
                schema.size() > 0
                        ? "Rows will be fitted to " + Preview.describe(schema)
                        : "The target has no schema yet; the first rows will give it one."
                                + (declared.isEmpty() ? " Until then, the names of columns cannot be checked." : ""));
        report.accept("Write", WriteProbe.run(storage, write.resources().spillDirectory()));
    }
}
