package io.parquetfileset.bench;

import static java.util.stream.Collectors.joining;

import io.parquetfileset.sandbox.Group;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** NiFi's own record services, set up for lineitem. */
final class RecordServices {
    private RecordServices() {}

    /** With lineitem's schema. */
    static String csvReader(Group group) {
        return csvReader(group, false);
    }

    /** With a Date Format, the reader parses dates itself, as NiFi's own processors need it to. */
    static String csvReader(Group group, boolean dateFormat) {
        Map<String, String> own = new HashMap<>(dateFormat ? Map.of("Date Format", "yyyy-MM-dd") : Map.of());
        String schema = Stream.of(
                        fields("'long'", "order_key", "part_key", "supp_key"),
                        fields("'int'", "line_number"),
                        fields(
                                "{'type':'bytes','logicalType':'decimal','precision':15,'scale':2}",
                                "quantity",
                                "extended_price",
                                "discount",
                                "tax"),
                        fields("'string'", "return_flag", "line_status"),
                        fields("{'type':'int','logicalType':'date'}", "ship_date", "commit_date", "receipt_date"),
                        fields("'string'", "ship_instruct", "ship_mode", "comment"))
                .collect(joining(",", "{'type':'record','name':'lineitem','fields':[", "]}"));
        own.putAll(Map.of(
                "schema-access-strategy",
                "schema-text-property",
                "schema-text",
                schema.replace('\'', '"'),
                "Skip Header Line",
                "true",
                "Trim Fields",
                "false"));
        return group.service("CSVReader", own);
    }

    private static String fields(String type, String... names) {
        return Arrays.stream(names)
                .map(name -> "{'name':'%s','type':%s}".formatted(name, type))
                .collect(joining(","));
    }

    static String writer(Group group, Format format) {
        return format == Format.CSV
                ? group.service("CSVRecordSetWriter", Map.of("Date Format", "yyyy-MM-dd", "Trim Fields", "false"))
                : group.service(
                        "JsonRecordSetWriter",
                        Map.of("Date Format", "yyyy-MM-dd", "output-grouping", "output-oneline"));
    }
}
