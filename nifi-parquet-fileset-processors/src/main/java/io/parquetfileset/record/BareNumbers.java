package io.parquetfileset.record;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.rows.Fitting;
import io.parquetfileset.schema.FileSetException;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.type.ArrayDataType;
import org.apache.nifi.serialization.record.type.ChoiceDataType;
import org.apache.nifi.serialization.record.type.MapDataType;
import org.apache.nifi.serialization.record.type.RecordDataType;
import org.jspecify.annotations.Nullable;

/**
 * Undoes a guess of NiFi's text readers. Without a Date, Time or Timestamp Format they take a bare number in such a
 * field for epoch milliseconds, and the number is lost: 20270102 arrives as 1970-01-01. So where a value could have
 * come about in that way, the content is read a second time, with a letter after each number so that it stays text.
 */
final class BareNumbers implements Closeable {

    private static final Pattern MARKED = Pattern.compile("\\s*\"?(-?\\d+)" + NumberMarking.MARK + "\"?\\s*");
    private static final long FIRST_DOUBTFUL =
            Instant.parse("1969-01-01T00:00:00Z").toEpochMilli();
    private static final long END_OF_DOUBTFUL =
            Instant.parse("1977-01-01T00:00:00Z").toEpochMilli();
    private static final long TOO_LATE = Instant.parse("2500-01-01T00:00:00Z").toEpochMilli();

    private final RecordInputReader.Source source;
    private final boolean json;
    private final List<String> fields;

    /** The kinds of value that have been seen to come from text in a format, which then never come from a number. */
    private final Set<Class<?>> formatted = new HashSet<>();

    private @Nullable RecordReader marked;
    private long recordsRead;

    BareNumbers(RecordInputReader.Source source, RecordSchema schema, boolean json) {
        this.source = source;
        this.json = json;
        fields = schema.getFields().stream()
                .filter(field -> mayHoldTime(field.getDataType()))
                .flatMap(field -> Stream.concat(Stream.of(field.getFieldName()), field.getAliases().stream()))
                .toList();
    }

    private static boolean mayHoldTime(@Nullable DataType type) {
        return switch (type) {
            case null -> false;
            case RecordDataType record ->
                record.getChildSchema() != null
                        && record.getChildSchema().getDataTypes().stream().anyMatch(BareNumbers::mayHoldTime);
            case ArrayDataType array -> mayHoldTime(array.getElementType());
            case MapDataType map -> mayHoldTime(map.getValueType());
            case ChoiceDataType choice -> choice.getPossibleSubTypes().stream().anyMatch(BareNumbers::mayHoldTime);
            default ->
                Set.of(RecordFieldType.DATE, RecordFieldType.TIME, RecordFieldType.TIMESTAMP)
                        .contains(type.getFieldType());
        };
    }

    /** The values of the record with this number, from 1, with each bare number as the text that it was. */
    Map<String, Object> restore(Map<String, Object> given, long number) throws IOException {
        Map<String, Object> restored = given;
        Record twin = null;
        for (String field : fields) {
            if (isDoubtful(given.get(field))) {
                twin = twin != null ? twin : markedRecord(number);
                restored = new HashMap<>(restored);
                restored.put(field, restore(given.get(field), twin.toMap().get(field)));
            }
        }
        return restored;
    }

    @SuppressWarnings("JavaUtilDate") // NiFi's readers make them.
    private boolean isDoubtful(@Nullable Object value) {
        return switch (value) {
            case java.util.Date date ->
                !formatted.contains(date.getClass())
                        && ((date.getTime() >= FIRST_DOUBTFUL && date.getTime() < END_OF_DOUBTFUL)
                                || date.getTime() >= TOO_LATE
                                || date instanceof java.sql.Time);
            case Record record -> isDoubtful(record.toMap());
            case Map<?, ?> map -> map.values().stream().anyMatch(this::isDoubtful);
            case Object[] items -> Arrays.stream(items).anyMatch(this::isDoubtful);
            case null, default -> false;
        };
    }

    private @Nullable Object restore(@Nullable Object value, @Nullable Object twin) {
        if (value == null || !isDoubtful(value)) {
            return value;
        }
        return switch (value) {
            case Record record
            when twin instanceof Record other ->
                new MapRecord(record.getSchema(), restoreAll(record.toMap(), other.toMap()));
            case Map<?, ?> map when twin instanceof Map<?, ?> others -> restoreAll(map, others);
            case Object[] items
            when twin instanceof Object[] others && others.length == items.length ->
                IntStream.range(0, items.length)
                        .mapToObj(i -> restore(items[i], others[i]))
                        .toArray();
            case java.util.Date date when twin instanceof String text -> numberOr(date, text);
            case java.util.Date date when twin instanceof java.util.Date -> numberOr(date, "");
            default ->
                new Fitting.Damaged(
                        value,
                        "may have been made from a bare number; declare the field as a string in the reader's schema");
        };
    }

    @SuppressWarnings("JavaUtilDate") // NiFi's readers make them.
    private Object numberOr(java.util.Date date, String markedText) {
        Matcher number = MARKED.matcher(markedText);
        if (number.matches()) {
            // A format can be all digits too, as yyyyMMdd is, and then gives another moment than the number does.
            long apart = new BigInteger(number.group(1)).longValue() - date.getTime();
            if (date instanceof java.sql.Date
                    ? Math.abs(apart) <= Duration.ofHours(24 + 14).toMillis()
                    : apart % 86_400_000 == 0) {
                return number.group(1);
            }
        }
        formatted.add(date.getClass());
        return date;
    }

    private Map<String, @Nullable Object> restoreAll(Map<?, ?> values, Map<?, ?> twins) {
        Map<String, @Nullable Object> restored = new LinkedHashMap<>();
        values.forEach((name, value) -> restored.put(name.toString(), restore(value, twins.get(name))));
        return restored;
    }

    private Record markedRecord(long number) throws IOException {
        try {
            if (marked == null) {
                marked = source.open(content -> new BufferedInputStream(new NumberMarking(content, json)));
            }
            Record record = null;
            for (; recordsRead < number; recordsRead++) {
                record = marked.nextRecord(false, false);
            }
            return requireNonNull(record);
        } catch (CancellationException e) {
            throw e;
        } catch (MalformedRecordException | RuntimeException e) {
            throw new FileSetException(
                    "Record %d has a date or time that the Record Reader may have made from a bare number. Declare the field as a string in the reader's schema."
                            .formatted(number));
        }
    }

    @Override
    public void close() throws IOException {
        if (marked != null) {
            marked.close();
        }
    }
}
