package io.parquetfileset.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Walkthrough;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** NiFi's own record services, set up for lineitem. */
final class RecordServices {
    private RecordServices() {}

    /** With the schema and the settings of the walkthrough. */
    static String csvReader(Group group) throws IOException {
        JsonNode properties = new ObjectMapper()
                .readTree(Walkthrough.FLOW.toFile())
                .at("/flowContents/controllerServices/0/properties");
        return group.service(
                "CSVReader",
                properties
                        .propertyStream()
                        .collect(Collectors.toMap(
                                Map.Entry::getKey,
                                property -> property.getValue().asText())));
    }

    static String writer(Group group, Format format) {
        return format == Format.CSV
                ? group.service("CSVRecordSetWriter", Map.of("Date Format", "yyyy-MM-dd", "Trim Fields", "false"))
                : group.service(
                        "JsonRecordSetWriter",
                        Map.of("Date Format", "yyyy-MM-dd", "output-grouping", "output-oneline"));
    }
}
