package io.parquetfileset.record;

import io.parquetfileset.parquet.Limits;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.FloatType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Resolution;
import io.parquetfileset.write.Input;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.SchemaIdentifier;
import org.apache.nifi.serialization.record.type.ChoiceDataType;
import org.jspecify.annotations.Nullable;

/** The records of a NiFi Record Reader, in chunks of plain values. */
public final class RecordInputReader implements Input.Reader {
    private static final int CHUNK_VALUES = 16_384;
    private static final int CHUNK_CHARACTERS = 1 << 20;

    /** How NiFi's CSV readers name a cell beyond the header. */
    private static final String SURPLUS_CELL = "unknown_field_index_";

    /** Opens the content anew, through {@code filter}. Closing the reader closes all. */
    public interface Source {
        RecordReader open(UnaryOperator<InputStream> filter) throws IOException;
    }

    private final RecordReader reader;
    private final @Nullable BareNumbers bareNumbers;
    private final LongSupplier bytesRead;
    private final boolean fromText;
    private final RecordSchema declared;
    private final RecordField[] fields;
    private final boolean inferred;
    private final boolean csv;
    private final RecordValues values;
    private final int leaves;
    private StructType schema;

    /** Of an inferred schema: its types, as corrected by the values so far. */
    private final ColumnType[] guesses;

    private long records;

    /** {@code bytesRead} says how far the reader has come in its content. */
    public RecordInputReader(RecordReader reader, Source again, LongSupplier bytesRead, Resolution timestampUnit)
            throws MalformedRecordException {
        this.reader = reader;
        this.bytesRead = bytesRead;
        RecordSchema own = reader.getSchema();
        declared = new SimpleRecordSchema(own.getFields());
        fields = declared.getFields().toArray(RecordField[]::new);
        // NiFi hands out a proxy, so only the text of the reader tells its class.
        String origin = reader.toString();
        csv = origin.startsWith("org.apache.nifi.csv.");
        fromText = csv || origin.matches("org\\.apache\\.nifi\\.(json|xml|yaml)\\..*");
        inferred = fromText
                && own.getSchemaText().isEmpty()
                && own.getSchemaName().isEmpty()
                && SchemaIdentifier.EMPTY.equals(own.getIdentifier());
        values = new RecordValues(fromText);
        schema = RecordTypes.struct(declared, timestampUnit, inferred, 0);
        leaves = Math.max(1, ColumnType.leaves(schema));
        Limits.requireColumns(leaves);
        // A reader infers a date only by its format.
        bareNumbers = fromText && !inferred
                ? new BareNumbers(again, declared, origin.startsWith("org.apache.nifi.json."))
                : null;
        guesses = schema.columns().stream().map(Column::type).toArray(ColumnType[]::new);
        if (csv && inferred) {
            keepNumbersAsText(own);
        }
    }

    /**
     * NiFi infers FLOAT for 12345678.91 and INT for 007, and its CSV readers then round or trim the cell. They hand over
     * the text of a cell that their schema lacks, and an inferred schema belongs to this reader alone.
     */
    private void keepNumbersAsText(RecordSchema own) {
        for (int i = 0; i < fields.length; i++) {
            if (schema.type(i) instanceof IntType
                    || schema.type(i) instanceof FloatType
                    || fields[i].getDataType() instanceof ChoiceDataType) {
                own.removeField(fields[i].getFieldName());
            }
        }
    }

    @Override
    public Input.@Nullable Chunk next() throws IOException {
        // NiFi's own text readers never touch a record again, so unless its values decide the types, a worker can
        // unpack it.
        boolean later = fromText && !inferred;
        List<Supplier<@Nullable Object[]>> rows = new ArrayList<>();
        long start = bytesRead.getAsLong();
        long characters = 0;
        while (rows.size() * leaves < CHUNK_VALUES
                && characters < CHUNK_CHARACTERS
                && nextRecord() instanceof Record record) {
            Map<String, Object> given =
                    bareNumbers == null ? record.toMap() : bareNumbers.restore(record.toMap(), records);
            if (later) {
                rows.add(() -> row(given));
                characters = bytesRead.getAsLong() - start;
            } else {
                @Nullable Object[] row = row(given);
                rows.add(() -> row);
                characters += study(row);
            }
        }
        if (inferred) {
            schema = new StructType(IntStream.range(0, fields.length)
                    .mapToObj(i -> new Column(fields[i].getFieldName(), guesses[i]))
                    .toList());
        }
        return rows.isEmpty() ? null : new Input.Boxed(schema, rows, fromText && !csv);
    }

    private @Nullable Object[] row(Map<String, Object> given) {
        @Nullable Object[] row = new Object[fields.length];
        for (int i = 0; i < row.length; i++) {
            Object value = values.field(given, fields[i], declared);
            row[i] = csv && value instanceof String cell ? cell(cell) : value;
        }
        List<Object> surplus = new ArrayList<>();
        if (csv || given.size() > fields.length) {
            given.forEach((name, cell) -> {
                if (name.startsWith(SURPLUS_CELL)
                        && cell != null
                        && !cell.toString().isBlank()) {
                    surplus.add(cell);
                }
            });
        }
        return surplus.isEmpty()
                ? row
                : Stream.concat(Arrays.stream(row), Stream.of(surplus)).toArray();
    }

    /** Corrects the guessed types by a row, and returns about its size. */
    private long study(@Nullable Object[] row) {
        long characters = 0;
        for (int i = 0; i < fields.length; i++) {
            guesses[i] = inferred ? TypeGuesses.refine(guesses[i], row[i]) : guesses[i];
            characters += RecordValues.weight(row[i]);
        }
        return characters;
    }

    /** The readers make null of an empty cell only in the columns that they know, and put a mark for bytes they cannot decode. */
    private static @Nullable Object cell(String text) {
        return text.isEmpty()
                ? null
                : text.indexOf('\uFFFD') < 0
                        ? text
                        : new Fitting.Damaged(
                                text,
                                "has characters that were lost in decoding; check the Record Reader's Character Set");
    }

    private @Nullable Record nextRecord() throws IOException {
        records++;
        try {
            return reader.nextRecord(false, false);
        } catch (MalformedRecordException | IOException | RuntimeException e) {
            throw new FileSetException("The Record Reader cannot read record " + records, e);
        }
    }

    @Override
    public void close() throws IOException {
        try (bareNumbers) {
            reader.close();
        }
    }
}
