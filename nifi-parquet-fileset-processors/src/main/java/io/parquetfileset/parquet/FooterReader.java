package io.parquetfileset.parquet;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Json;
import io.parquetfileset.schema.SchemaJson;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.storage.FileSource;
import io.parquetfileset.tasks.MemoryBudget;
import io.parquetfileset.tasks.MemoryBudgets;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;
import shaded.parquet.org.apache.thrift.TException;

/** Reads footers, and works out a schema only when it differs from the last file's. Thread-safe. */
public final class FooterReader {
    private static final int MAGIC = 0x31524150;
    private static final int ENCRYPTED_MAGIC = 0x45524150;
    /** On a remote store, a file up to this size is fetched whole by the one request that its footer needs anyway. */
    public static final int SMALL_FILE = 1 << 20;

    private record Known(
            List<SchemaElement> elements,
            LegacyCalendar calendar,
            @Nullable String partitionText,
            @Nullable TableField table,
            FileSchema layout,
            StructType partitionColumns) {}

    private final ReadOptions options;
    private final boolean statistics;
    private final MemoryBudget budget;
    private volatile @Nullable Known last;

    /** Without {@code statistics}, footers are smaller and quicker to read, and skip no rows. */
    public FooterReader(ReadOptions options, boolean statistics, MemoryBudgets memory) {
        budget = memory.footers();
        this.options = options;
        this.statistics = statistics;
    }

    /** Whether the file is there, and begins as Parquet does. */
    public static boolean isParquet(FileSource source, Entry file) throws IOException {
        try (ParquetInput input = new ParquetInput(source, file, new LongAdder())) {
            return hasMagic(input);
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private static boolean hasMagic(ParquetInput input) throws IOException {
        Slice head = input.size() < 4 ? null : input.read(0, 4);
        return head != null && ByteSink.getInt(head.array(), head.start()) == MAGIC;
    }

    public Footer read(ParquetInput input) throws IOException {
        return read(input, null);
    }

    /** With {@code table}, the schema has just the table's fields, by the table's names. */
    public Footer read(ParquetInput input, @Nullable TableField table) throws IOException {
        long size = input.size();
        long guess = Math.min(size, !input.remote() ? 4096 : size <= SMALL_FILE ? size : 64 << 10);
        Slice tail = input.read(size - guess, guess);
        input.keep(size - guess, tail);
        int magic = size < 12 ? 0 : ByteSink.getInt(tail.array(), tail.end() - 4);
        if (magic != MAGIC) {
            throw unreadable(input, magic);
        }
        int length = ByteSink.getInt(tail.array(), tail.end() - 8);
        if (length <= 0 || length > size - 12) {
            throw Limits.corrupt("its footer's length is impossible");
        }
        if (length > Limits.FOOTER_BYTES) {
            throw Limits.exceeded("The footer", length, Limits.FOOTER_BYTES);
        }
        try (MemoryBudget.Lease lease = budget.holder().lease()) {
            lease.require(8L * length);
            Slice bytes = input.read(size - 8 - length, length);
            try {
                return footer(parse(bytes), guess == size ? tail : null, length, size - 8 - length, table);
            } catch (RuntimeException e) {
                throw Limits.corrupt("its footer makes no sense", e);
            }
        }
    }

    private FileMetaData parse(Slice bytes) {
        FileMetaData metadata = new FileMetaData();
        boolean whole;
        try {
            whole = new Thrift(statistics).parse(bytes, metadata) >= 0;
        } catch (TException | RuntimeException | StackOverflowError e) {
            whole = false;
        }
        if (!whole) {
            throw Limits.corrupt("its footer cannot be parsed, or names an encoding or codec that is not known");
        }
        return metadata;
    }

    private static FileSetException unreadable(ParquetInput input, int magic) throws IOException {
        if (magic == ENCRYPTED_MAGIC) {
            return encrypted();
        }
        return hasMagic(input)
                ? new FileSetException(
                        "The file is cut short or corrupt: it has no Parquet footer. Restore it or, if it is still being written, set Minimum File Age.")
                : new NotParquetException(input.source().adviceOnOtherFormats());
    }

    private static FileSetException encrypted() {
        return new FileSetException("The file is encrypted, which is not supported. Read a decrypted copy.");
    }

    private Footer footer(
            FileMetaData metadata, @Nullable Slice content, int length, long dataEnd, @Nullable TableField table) {
        if (metadata.isSetEncryption_algorithm()) {
            throw encrypted();
        }
        Map<String, String> entries = new HashMap<>();
        for (KeyValue entry : requireNonNullElse(metadata.key_value_metadata, List.<KeyValue>of())) {
            entries.put(entry.key, requireNonNullElse(entry.value, ""));
        }
        String version = entries.get(Footer.VERSION_KEY);
        if (version != null) {
            Json.requireVersion(Integer.parseInt(version), Footer.VERSION, "The footer");
        }
        LegacyCalendar calendar =
                options.legacyZone() == null ? LegacyCalendar.NONE : LegacyCalendar.of(entries, options.zone());
        String partitions = entries.get(Footer.PARTITIONS_KEY);
        Known known = last;
        if (known == null
                || !known.calendar().equals(calendar)
                || !Objects.equals(known.partitionText(), partitions)
                || !Objects.equals(known.table(), table)
                || !known.elements().equals(metadata.schema)) {
            known = new Known(
                    metadata.schema,
                    calendar,
                    partitions,
                    table,
                    new FileSchema(metadata.schema, options, calendar, table),
                    partitions == null ? StructType.EMPTY : partitionColumns(partitions));
            last = known;
        }
        Footer.WriterEntries writerEntries = new Footer.WriterEntries(
                known.partitionColumns(),
                entries.get(Footer.LOAD_KEY),
                Long.parseLong(entries.getOrDefault(Footer.BEGAN_KEY, "0")),
                entries.containsKey(Footer.NAMED_KEY));

        Footer footer = new Footer(metadata, known.layout(), writerEntries, entries, content, statistics, length);
        footer.requireConsistent(metadata.num_rows, dataEnd);
        return footer;
    }

    private static StructType partitionColumns(String json) {
        try {
            return SchemaJson.readStruct(Json.read(json, JsonNode.class, "It"));
        } catch (FileSetException e) {
            throw Limits.corrupt("its footer's list of partition columns cannot be parsed");
        }
    }
}
