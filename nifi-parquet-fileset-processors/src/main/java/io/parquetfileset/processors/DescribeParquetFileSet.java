package io.parquetfileset.processors;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.run.RunRequest;
import io.parquetfileset.scan.Description;
import io.parquetfileset.scan.Plan;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.services.Descriptors;
import io.parquetfileset.services.ValueProperties;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.Listing;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Restricted;
import org.apache.nifi.annotation.behavior.Restriction;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.configuration.DefaultSchedule;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.documentation.UseCase;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.RequiredPermission;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.jspecify.annotations.Nullable;

@Tags({"parquet", "describe", "schema", "metadata", "ddl", "hive", "hdfs", "s3", "azure"})
@CapabilityDescription(
        "Reads only footers, and sends one JSON document: the schema as columns, Avro and Hive DDL, the partition columns, and counts of files, rows and bytes. Row Filter chooses partitions, whose locations are then listed; it tests no rows.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@DefaultSchedule(period = "1 hour")
@Restricted(
        restrictions =
                @Restriction(
                        requiredPermission = RequiredPermission.READ_FILESYSTEM,
                        explanation = FileSetProcessor.ACCESS))
@DynamicProperty(
        name = FileSetProcessor.VALUE_NAME,
        value = "Its value",
        description = FileSetProcessor.VALUE_DESCRIPTION,
        expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@WritesAttributes({
    @WritesAttribute(attribute = Attributes.MIME_TYPE, description = "application/json."),
    @WritesAttribute(attribute = Attributes.SOURCE_DIRECTORY, description = "The folder that was described."),
    @WritesAttribute(attribute = Attributes.FILES_READ, description = "The files whose footers were read."),
    @WritesAttribute(attribute = Attributes.ERROR, description = "On failure: what went wrong, where, and what to do.")
})
@UseCase(
        description = "Look up one partition of a table",
        configuration = "Set Catalog, Table, and a Row Filter such as city = 'Milpitas'.")
public final class DescribeParquetFileSet extends FileSetProcessor {
    private static final Relationship DESCRIPTION = Descriptors.relationship("success", "The description.");
    static final Relationship ORIGINAL =
            Descriptors.relationship("original", "The incoming FlowFile, once its description is out.");
    static final PropertyDescriptor LIST_FILES = Descriptors.flag(
                    "List Files",
                    false,
                    "Whether the description names the files.",
                    "It has an entry for each, with its size, rows and modification time.",
                    "It only counts them.")
            .build();
    private static final List<PropertyDescriptor> PROPERTIES = Descriptors.concat(
            List.of(
                    LocationProperties.DIRECTORY_OR_FILE,
                    ReadProperties.FILE_FILTER,
                    Descriptors.describedAs(
                            ReadProperties.ROW_FILTER,
                            "An SQL condition that chooses partitions by their paths, such as city = :city, where :city is the dynamic property of that name. No row is tested, so the counts are of whole files."),
                    Descriptors.describedAs(
                            ReadProperties.COLUMNS,
                            "The columns to describe, such as id AS \"order id\", address.city. When unset, all."),
                    LIST_FILES,
                    ReadProperties.FILE),
            LocationProperties.ELSEWHERE,
            List.of(LocationProperties.TIME_ZONE_OF_FILTER, ReadProperties.TABLE_VERSION),
            ReadProperties.READINESS,
            ValueProperties.TYPES,
            LocationProperties.LAST);

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
        return PROPERTIES;
    }

    @Override
    public Set<Relationship> getRelationships() {
        return Set.of(DESCRIPTION, FAILURE, ORIGINAL);
    }

    @Override
    @Nullable
    StructType preview(Settings settings, BiConsumer<String, String> report) throws IOException {
        RunRequest request = ReadProperties.request(settings, getLogger());
        Listing listing = request.list();
        if (listing.files().isEmpty() && request.index().schema() == null) {
            throw new FileSetException(
                    "There is nothing to describe. " + listing.emptiness().reason());
        }
        return Preview.run(request.index(), listing, request.query(), report);
    }

    @Override
    void process(Trigger trigger) {
        trigger.inOneStep(DescribeParquetFileSet::describe);
    }

    private static void describe(Trigger trigger, Settings settings, @Nullable FlowFile incoming) throws IOException {
        ProcessSession session = trigger.session();
        RunRequest request = ReadProperties.request(settings, trigger.log());
        String directory = request.index().directory().describe("");
        Listing listing = request.list();
        Plan plan = Plan.of(request.index(), listing, request.query());
        JsonNode description = Description.of(
                plan,
                request.index(),
                listing,
                settings.isSet(LocationProperties.CATALOG)
                        ? settings.strict(LocationProperties.TABLE)
                        : Entry.nameOf(directory).replaceAll("\\W", "_"),
                Json.MAPPER.readTree(
                        AvroSchemas.of(plan.schema().output(), plan.schema().statedAvroSchema())),
                settings.flag(LIST_FILES));
        FlowFile document = session.write(
                FlowFileOutput.child(session, incoming, directory), out -> Json.MAPPER.writeValue(out, description));
        document = session.putAllAttributes(
                document,
                Map.of(
                        Attributes.MIME_TYPE,
                        "application/json",
                        Attributes.FILES_READ,
                        Integer.toString(plan.files().size()),
                        "filename",
                        document.getAttribute("uuid") + ".json"));
        session.getProvenanceReporter().receive(document, directory);
        session.adjustCounter("Files Described", plan.files().size(), false);
        session.transfer(document, SUCCESS);
        if (incoming != null) {
            session.transfer(
                    session.putAttribute(
                            incoming,
                            Attributes.FILES_READ,
                            Integer.toString(plan.files().size())),
                    ORIGINAL);
        }
    }
}
