package io.parquetfileset.write;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.parquetfileset.parquet.FileSchema;
import io.parquetfileset.parquet.Footer;
import io.parquetfileset.pattern.PathFacts;
import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import io.parquetfileset.storage.Entry;
import io.parquetfileset.table.DataFile;
import io.parquetfileset.table.Inspected;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Gives the columns of single files their declared types. Thread-safe. */
final class FileRetyping {
    /** Footer entries that state the schema, or how dates were stored, and so would no longer be true. */
    private static final Pattern STALE_ENTRY = Pattern.compile(
            "ARROW:schema|pandas|org\\.apache\\.spark\\..*|(parquet\\.)?avro\\.schema|iceberg\\.schema|writer\\.model\\.name");

    private final DeclaredTypes declared;
    private final ZoneId zone;
    private final boolean forOlderReaders;
    private final Cache<FileSchema, FileSchema> schemas =
            Caffeine.newBuilder().maximumSize(16).executor(Runnable::run).build();

    FileRetyping(DeclaredTypes declared, ZoneId zone, boolean forOlderReaders) {
        this.forOlderReaders = forOlderReaders;
        this.declared = declared;
        this.zone = zone;
    }

    boolean changes(Inspected file) {
        return !SchemaEvolution.asDeclared(file.schema(), declared).equals(file.schema())
                || (file.rows() > 0
                        && !pathColumns(file.partitionColumns(), file.file()).equals(file.partitionColumns()));
    }

    /** What the footer is to say of the columns that folders hold. Fails unless the folder's name would be the same. */
    private StructType pathColumns(StructType recorded, DataFile file) {
        List<Column> columns =
                new ArrayList<>(SchemaEvolution.asDeclared(recorded, declared).columns());
        for (PathFacts.Value value : file.facts().values()) {
            if (!(declared.type(value.column()) instanceof ColumnType type)) {
                continue;
            }
            if (value.text() instanceof String text && !spells(type, text)) {
                throw new FileSetException(
                        "Column [%s] is in the names of folders, and [%s] would have another as %s. Write the rows to a new folder instead."
                                .formatted(value.column(), Entry.parentOf(file.uri()), type));
            }
            if (new Names(recorded).find(value.column()) < 0) {
                columns.add(new Column(value.column(), type));
            }
        }
        return new StructType(columns);
    }

    private boolean spells(ColumnType type, String text) {
        try {
            Vector value = Fitting.single(type, text, zone);
            return value.position(0) != Vector.NULL
                    && Printer.of(type, ZoneOffset.UTC).text(value.values(), 0).equals(text);
        } catch (UnfitException e) {
            return false;
        }
    }

    FileRewriter.Form form(Footer footer, DataFile file) {
        StructType from = footer.schema();
        StructType to = SchemaEvolution.asDeclared(from, declared);
        Footer.WriterEntries own = footer.writerEntries();
        Map<String, String> entries = new HashMap<>(footer.otherEntries());
        entries.keySet().removeIf(STALE_ENTRY.asMatchPredicate());
        return new FileRewriter.Form(
                schemas.get(footer.storedSchema(), stored -> stored.withTypes(to, forOlderReaders)),
                new Footer.WriterEntries(
                        pathColumns(own.partitionColumns(), file), own.load(), own.loadBegan(), own.namedByColumn()),
                entries,
                conversion(from, to));
    }

    private UnaryOperator<Batch> conversion(StructType from, StructType to) {
        int[] changing = IntStream.range(0, from.size())
                .filter(column -> !from.type(column).equals(to.type(column)))
                .toArray();

        StructType given = from.select(changing);
        // A number is not taken as declared, so that 007 does not become 7.
        RowFitter fitter = new RowFitter(
                given,
                to.select(changing),
                declared.with(type -> ColumnType.isNumeric(type) || ColumnType.isNested(type) ? ColumnType.NULL : type),
                PathTemplate.parse("", ""),
                zone,
                false);
        return batch -> {
            Vector[] columns = batch.columns().clone();
            RowFitter.Fitted fitted = fitter.fit(new Input.Vectors(given, batch.select(changing), null), 0);
            if (!fitted.unfit().isEmpty()) {
                throw new FileSetException(
                        fitted.unfit().values().iterator().next().getMessage()
                                + ". Choose a type that holds it, or delete its row first.");
            }
            for (int i = 0; i < changing.length; i++) {
                columns[changing[i]] = fitted.batch().column(i);
            }
            return new Batch(columns, batch.size());
        };
    }
}
