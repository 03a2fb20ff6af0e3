package io.parquetfileset.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.parquetfileset.sandbox.Group;
import io.parquetfileset.sandbox.Walkthrough;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** NiFi's own record services, set up for lineitem. */
final class RecordServices {
    private RecordServices() {}

    /** With the schema and the settings of the walkthrough. */
    static String csvReader(Group group) throws IOException {
        return csvReader(group, false);
    }

    /** With a Date Format, the reader parses dates itself, as NiFi's own processors need it to. */
    static String csvReader(Group group, boolean dateFormat) throws IOException {
        JsonNode properties = new ObjectMapper()
                .readTree(Walkthrough.FLOW.toFile())
                .at("/flowContents/controllerServices/0/properties");
        Map<String, String> own = new HashMap<>(dateFormat ? Map.of("Date Format", "yyyy-MM-dd") : Map.of());
        properties
                .propertyStream()
                .forEach(property ->
                        own.put(property.getKey(), property.getValue().asText()));
        return group.service("CSVReader", own);
    }

    static String writer(Group group, Format format) {
        return format == Format.CSV
                ? group.service("CSVRecordSetWriter", Map.of("Date Format", "yyyy-MM-dd", "Trim Fields", "false"))
                : group.service(
                        "JsonRecordSetWriter",
                        Map.of("Date Format", "yyyy-MM-dd", "output-grouping", "output-oneline"));
    }
}
