package io.parquetfileset.record;

import io.parquetfileset.parquet.AvroSchemas;
import io.parquetfileset.rows.Rows;
import io.parquetfileset.scan.ContentScan;
import io.parquetfileset.scan.Query;
import io.parquetfileset.schema.FileSetException;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.SchemaIdentifier;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file as NiFi's records, which workers make ahead of time. For one thread at a time. */
public final class ParquetRecords implements RecordReader {
    /** A reader that a processor never closes would keep its memory and its workers. */
    private static final Cleaner CLEANER = Cleaner.create();

    private final RecordSchema schema;
    private final Rows.Cursor<List<Record>> batches;
    private final Cleaner.Cleanable release;
    private final InputStream content;
    private Iterator<Record> records = Collections.emptyIterator();
    private boolean ended;

    /** Closing this closes {@code content}. */
    public ParquetRecords(InputStream content, Query query) throws IOException {
        this.content = content;
        ContentScan scan = new ContentScan(content, query, "Choose a Record Reader for its format.");
        RecordSchema own = schemaOf(scan.rows());
        schema = own;
        Rows.Cursor<List<Record>> cursor = scan.rows()
                .map(
                        RecordShape.struct(
                                scan.rows().schema(),
                                null,
                                RecordShape.Dialect.EXACT,
                                query.options().zone(),
                                same -> own)::records,
                        RecordShape.CELL_BYTES);
        batches = cursor;
        release = CLEANER.register(this, () -> {
            cursor.close();
            try {
                scan.close();
            } catch (IOException ignored) {
                // It has no name, and nobody reads it any more.
            }
        });
    }

    /** It has Avro's text too, since the one that NiFi would derive forbids a null in a list. */
    static RecordSchema schemaOf(Rows rows) {
        List<RecordField> fields = ExactTypes.fields(rows.schema());
        return AvroSchemas.hasOddName(rows.schema())
                ? new SimpleRecordSchema(fields)
                : new SimpleRecordSchema(
                        fields,
                        AvroSchemas.ofRecords(rows.schema(), rows.statedAvroSchema()),
                        "avro",
                        SchemaIdentifier.EMPTY);
    }

    @Override
    public RecordSchema getSchema() {
        return schema;
    }

    @Override
    public @Nullable Record nextRecord(boolean coerceTypes, boolean dropUnknownFields)
            throws IOException, MalformedRecordException {
        if (!records.hasNext() && !ended) {
            List<Record> next;
            try {
                next = batches.next();
            } catch (FileSetException e) {
                throw new MalformedRecordException(e.getMessage(), e);
            } finally {
                Reference.reachabilityFence(this);
            }
            ended = next == null;
            records = next == null ? records : next.iterator();
        }
        return records.hasNext() ? records.next() : null;
    }

    @Override
    public void close() throws IOException {
        ended = true;
        release.clean();
        content.close();
    }
}
