package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;

import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.Names;
import io.parquetfileset.table.Load;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one FlowFile, which may be read more than once. */
public interface Input {
    /** The same for each retry of this input, and for no other. */
    String key();

    /** False where {@link #key} would take a reading of its own, which a reading of the rows may spare it. */
    default boolean hasKeyAtHand() {
        return true;
    }

    /** Whether it has been to success from this folder, so that it is sent again on purpose. */
    boolean hasSucceededHere();

    /** What it is as a part of a load. */
    Load.Part part();

    /** Starts from the first row, and forgets the invalid rows of any earlier reading. */
    Reader open(Expected expected) throws IOException;

    /** For the user, if this reading is the one that is written. */
    void warn(String warning);

    /** Whether {@link #reject} takes rows. If not, one invalid row fails the input. */
    boolean routesInvalid();

    /** Takes one line of JSON that describes an invalid row. */
    void reject(String line) throws IOException;

    /**
     * What a reader of text should know before it gives its cells a type.
     *
     * @param fixed the target's schema
     * @param current that, with what the earlier inputs of this commit have added
     * @param screened the columns of the {@link RowScreen}
     */
    record Expected(
            StructType fixed,
            StructType current,
            DeclaredTypes declared,
            PathTemplate template,
            boolean ignoresNewColumns,
            List<String> screened) {

        /** Those that are read even where new columns are ignored. */
        public List<String> neededColumns() {
            return Stream.concat(pathColumns().stream(), screened.stream()).toList();
        }

        public List<String> pathColumns() {
            return template.columns();
        }

        /** The types that the path's pattern, or else the user, has given. */
        public StructType settled() {
            Names inPath = new Names(pathColumns().stream()
                    .filter(name -> template.declared(name) != null)
                    .toList());
            return new StructType(Stream.concat(
                            pathColumns().stream()
                                    .filter(name -> inPath.find(name) >= 0)
                                    .map(name -> new Column(name, requireNonNull(template.declared(name)))),
                            declared.columns().columns().stream().filter(column -> inPath.find(column.name()) < 0))
                    .toList());
        }

        public boolean isRelated(List<String> names) {
            return SchemaEvolution.isRelated(current, names);
        }
    }

    interface Reader extends Closeable {
        /** Whether a column that it lacks is a mistake, and not just absent from these rows. */
        default boolean namesAllColumns() {
            return false;
        }

        /** Asked for at the end. */
        default List<String> warnings() {
            return List.of();
        }

        /** Null at the end. */
        @Nullable
        Chunk next() throws IOException;
    }

    /** Some rows, whose schema may be wider than the last chunk's where types are found from the values. */
    sealed interface Chunk {
        StructType schema();

        int size();

        /** Values as {@link Fitting} takes them. A row with more values than the schema has columns is invalid. */
        @Nullable
        Object[] row(int index);
    }

    /** The text that some vectors were parsed from. */
    interface Origin {
        /** The rows that did not fit, by their index. What the vectors hold for them means nothing. */
        Map<Integer, UnfitException> unfit();

        /** Where the row starts, from 1. */
        long line(int row);

        /** As the text has them. */
        Map<String, @Nullable Object> values(int row);
    }

    /** Ends a reading whose earlier chunks had the wrong types. The next one will have these. */
    record Revised(StructType schema) implements Chunk {
        @Override
        public int size() {
            return 0;
        }

        @Override
        public @Nullable Object[] row(int index) {
            throw new IndexOutOfBoundsException(index);
        }
    }

    /** Without an {@code origin}, they come from a file that states its types. */
    record Vectors(StructType schema, Batch batch, @Nullable Origin origin) implements Chunk {
        @Override
        public int size() {
            return batch.size();
        }

        @Override
        public @Nullable Object[] row(int index) {
            return IntStream.range(0, schema.size())
                    .mapToObj(i -> Boxing.get(schema.type(i), batch.column(i), index))
                    .toArray();
        }
    }

    /** {@code fromText} if a parser made the values, and so may have rounded them. */
    record Boxed(StructType schema, List<Supplier<@Nullable Object[]>> rows, boolean fromText) implements Chunk {
        @Override
        public int size() {
            return rows.size();
        }

        @Override
        public @Nullable Object[] row(int index) {
            return rows.get(index).get();
        }
    }
}
