package io.parquetfileset.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.parquetfileset.pattern.PathTemplate;
import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Cast;
import io.parquetfileset.rows.DeclaredTypes;
import io.parquetfileset.rows.Fitting;
import io.parquetfileset.rows.Moments;
import io.parquetfileset.rows.TimeFormat;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.Column;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Fits the chunks of one input to one target schema, and sets aside the rows that do not fit. Thread-safe. */
final class RowFitter {
    /**
     * @param before the number of the input's rows that precede the chunk
     * @param rows for each row of the batch, its index in the chunk; null if none was left out
     * @param unfit why the others were, by their index
     */
    record Fitted(
            Input.Chunk chunk,
            long before,
            StructType schema,
            Batch batch,
            int @Nullable [] rows,
            Map<Integer, UnfitException> unfit) {
        /** Hands a row of the chunk to the input as invalid, or fails the input. */
        void reject(Input input, int row, UnfitException reason) throws IOException {
            long number = before + row + 1;
            Input.Origin origin = originOf(chunk);
            if (!input.routesInvalid()) {
                throw new FileSetException("%s is invalid: %s. Mend it, or set Invalid Records to Route.%s"
                        .formatted(
                                origin == null ? "Record " + number : "Line " + origin.line(row),
                                reason.getMessage(),
                                String.valueOf(reason.getMessage()).contains("does not fit")
                                        ? " To change the type of a column that the target has, set Column Types on CompactParquetFileSet."
                                        : ""));
            }
            Map<String, @Nullable Object> line = new LinkedHashMap<>();
            if (origin == null) {
                @Nullable Object[] values = chunk.row(row);
                for (int i = 0; i < values.length; i++) {
                    line.put(i < chunk.schema().size() ? chunk.schema().name(i) : "_extra", values[i]);
                }
            } else {
                line.putAll(origin.values(row));
                line.put("_line", origin.line(row));
            }
            line.put("_record_number", number);
            line.put("_error", reason.getMessage());
            input.reject(Fitting.text(line));
        }
    }

    private final StructType from;
    private final StructType to;
    private final ZoneId zone;
    private final boolean dropUnknownFields;
    private final ColumnType[] types;
    private final int[] sources;
    private final Cast[] casts;
    private final @Nullable TimeFormat[] formats;
    /** Where text goes into a number column that the pattern did not ask for, 007 must not become 7. */
    private final BitSet textAsNumber = new BitSet();

    RowFitter(StructType from, StructType to, WriteSettings settings) {
        this(
                from,
                to,
                settings.declared(),
                settings.template(),
                settings.zone(),
                settings.newColumns() == WriteSettings.NewColumns.IGNORE);
    }

    RowFitter(
            StructType from,
            StructType to,
            DeclaredTypes declared,
            PathTemplate template,
            ZoneId zone,
            boolean dropUnknownFields) {
        this.from = from;
        this.to = to;
        this.zone = zone;
        this.dropUnknownFields = dropUnknownFields;
        types = to.columns().stream().map(Column::type).toArray(ColumnType[]::new);
        Names given = new Names(from);
        Names wanted = new Names(to);
        sources = to.names().stream()
                .mapToInt(name -> given.counterpart(name, wanted))
                .toArray();
        formats = new TimeFormat[sources.length];
        for (int i = 0; i < sources.length; i++) {
            boolean spelled =
                    sources[i] >= 0 && Moments.isTemporal(to.type(i)) && !Moments.isTemporal(from.type(sources[i]));
            formats[i] = spelled ? declared.format(to.name(i)) : null;
            textAsNumber.set(
                    i,
                    sources[i] >= 0
                            && template.declared(to.name(i)) == null
                            && hasTextAsNumber(from.type(sources[i]), to.type(i))
                            && !hasTextAsNumber(
                                    from.type(sources[i]),
                                    requireNonNullElse(declared.type(to.name(i)), ColumnType.NULL)));
        }
        casts = new Cast[sources.length];
        Arrays.setAll(casts, i -> sources[i] < 0 ? Cast.NONE : Cast.between(from.type(sources[i]), to.type(i), zone));
    }

    private static boolean hasTextAsNumber(ColumnType from, ColumnType to) {
        AtomicBoolean found = new AtomicBoolean();
        Cast unused = Cast.nested(from, to, (given, wanted) -> {
            found.compareAndSet(false, given instanceof TextType && ColumnType.isNumeric(wanted));
            return Cast.NONE;
        });
        return found.get();
    }

    private static Input.@Nullable Origin originOf(Input.Chunk chunk) {
        return chunk instanceof Input.Vectors vectors ? vectors.origin() : null;
    }

    private static Map<Integer, UnfitException> knownUnfit(Input.Chunk chunk) {
        return originOf(chunk) instanceof Input.Origin origin ? origin.unfit() : Map.of();
    }

    Fitted fit(Input.Chunk chunk, long before) {
        if (chunk instanceof Input.Vectors vectors
                && textAsNumber.isEmpty()
                && Arrays.stream(formats).allMatch(Objects::isNull)) {
            try {
                Vector[] columns = new Vector[sources.length];
                Arrays.setAll(
                        columns,
                        i -> sources[i] < 0
                                ? Vector.nulls(to.type(i), chunk.size())
                                : casts[i].apply(vectors.batch().column(sources[i])));
                Batch batch = new Batch(columns, chunk.size());
                Map<Integer, UnfitException> unfit = knownUnfit(chunk);
                int[] kept = unfit.isEmpty()
                        ? null
                        : IntStream.range(0, chunk.size())
                                .filter(row -> !unfit.containsKey(row))
                                .toArray();
                return new Fitted(chunk, before, to, kept == null ? batch : batch.take(kept, kept.length), kept, unfit);
            } catch (UnfitException someRowDoesNotFit) {
                return rowByRow(chunk, before);
            }
        }
        return rowByRow(chunk, before);
    }

    private Fitted rowByRow(Input.Chunk chunk, long before) {
        Fitting fitting = new Fitting(zone, dropUnknownFields, chunk instanceof Input.Boxed boxed && boxed.fromText());
        Fitting strict = fitting.refusingLabels();
        Fitting[] fittings = IntStream.range(0, to.size())
                .mapToObj(i -> textAsNumber.get(i) ? strict : fitting)
                .toArray(Fitting[]::new);
        Map<Integer, UnfitException> unfit = new TreeMap<>(knownUnfit(chunk));
        Vector[] columns = to.columns().stream()
                .map(column -> Vector.empty(column.type(), chunk.size()))
                .toArray(Vector[]::new);
        int[] kept = new int[chunk.size()];
        int count = 0;
        for (int row = 0; row < chunk.size(); row++) {
            try {
                if (unfit.isEmpty() || !unfit.containsKey(row)) {
                    add(fittings, chunk.row(row), columns);
                    kept[count++] = row;
                }
            } catch (UnfitException e) {
                for (Vector column : columns) {
                    column.truncate(count);
                }
                unfit.put(row, e);
            }
        }
        return new Fitted(chunk, before, to, new Batch(columns, count), kept, unfit);
    }

    private void add(Fitting[] fittings, @Nullable Object[] values, Vector[] columns) {
        if (values.length > from.size()) {
            throw new UnfitException("it has more values than there are columns; check the separator and the quotes");
        }
        for (int i = 0; i < columns.length; i++) {
            try {
                Object value = sources[i] < 0 ? null : values[sources[i]];

                boolean spelled = formats[i] != null
                        && (value instanceof Number || (value instanceof String text && !text.isBlank()));
                fittings[i].add(
                        types[i],
                        columns[i],
                        spelled ? requireNonNull(formats[i]).read(Fitting.text(requireNonNull(value))) : value);
            } catch (UnfitException e) {
                throw e.in(to.name(i));
            }
        }
    }
}
