package io.parquetfileset.pattern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.parquetfileset.rows.Batch;
import io.parquetfileset.rows.Boxing;
import io.parquetfileset.rows.ByteSink;
import io.parquetfileset.rows.Bytes;
import io.parquetfileset.rows.Longs;
import io.parquetfileset.rows.Moments;
import io.parquetfileset.rows.Printer;
import io.parquetfileset.rows.Texts;
import io.parquetfileset.rows.UnfitException;
import io.parquetfileset.rows.Values;
import io.parquetfileset.rows.Vector;
import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.BinaryType;
import io.parquetfileset.schema.ColumnType.DateType;
import io.parquetfileset.schema.ColumnType.IntType;
import io.parquetfileset.schema.ColumnType.NullType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.ColumnType.TextType;
import io.parquetfileset.schema.ColumnType.TimestampType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A {@link PathTemplate} bound to a schema. Immutable. */
public final class PathRenderer {
    private static final int MAX_NAME_BYTES = 255;
    /** Room for {@link FileNames#withSuffix}. */
    private static final int SUFFIX_BYTES = 25;

    /** {@code file} is empty where names are generated. */
    public record Place(String folder, String file) {}

    /** A literal, or a capture with its column and the characters that would end it too soon when read back. */
    private record Part(Token token, int column, ColumnType type, String delimiters) {}

    private final StructType schema;
    private final ZoneId zone;
    private final boolean finalDot;
    private final List<List<Part>> folders;
    private final List<Part> file;
    private final Part[] captures;
    private final Set<Integer> heldByFolders = new TreeSet<>();

    PathRenderer(List<List<Token>> folders, List<Token> file, StructType schema, ZoneId zone, boolean finalDot) {
        this.finalDot = finalDot;
        this.schema = schema;
        this.zone = zone;
        Names names = new Names(schema);
        this.folders =
                folders.stream().map(segment -> bind(segment, names, false)).toList();
        this.file = bind(file, names, true);
        captures = Stream.concat(this.folders.stream().flatMap(List::stream), this.file.stream())
                .filter(part -> part.column() >= 0)
                .toArray(Part[]::new);
        this.folders.forEach(segment -> noteKey(segment, names));
    }

    private List<Part> bind(List<Token> tokens, Names names, boolean isFile) {
        List<Part> parts = new ArrayList<>();
        for (int i = 0; i < tokens.size(); i++) {
            if (tokens.get(i) instanceof Token.Capture capture) {
                int column = names.require(capture.column(), isFile ? "File" : "Partition By");
                requireUsable(capture, schema.type(column));
                String delimiter = i + 2 < tokens.size() && tokens.get(i + 1) instanceof Token.Literal next
                        ? Character.toString(next.text().codePointAt(0))
                        : "";
                parts.add(new Part(capture, column, schema.type(column), delimiter + (isFile ? "~" : "")));
            } else {
                parts.add(new Part(tokens.get(i), -1, ColumnType.NULL, ""));
            }
        }
        return parts;
    }

    private static void requireUsable(Token.Capture capture, ColumnType type) {
        if (capture instanceof Token.Whole whole && type instanceof TimestampType && whole.declared() == null) {
            throw new FileSetException(
                    "Column [%1$s] is a timestamp, which would make a folder for every instant. Use a pattern such as day={%1$s:yyyy-MM-dd}."
                            .formatted(capture.column()));
        }
        boolean usable = type instanceof NullType
                || switch (capture) {
                    case Token.Whole unused -> !ColumnType.isNested(type) && !(type instanceof BinaryType);
                    case Token.Dated unused ->
                        type instanceof DateType
                                || type instanceof TimestampType
                                || type instanceof TextType
                                || type instanceof IntType;
                    case Token.Bucketed unused -> Buckets.supports(type);
                };
        if (!usable) {
            throw new FileSetException(
                    "Column [%s] is %s, which cannot be put in a path this way. Choose another column."
                            .formatted(capture.column(), type));
        }
    }

    /** Readers take a {@code key=value} folder as the whole truth about the column {@code key}, so it has to be. */
    private void noteKey(List<Part> segment, Names names) {
        if (!(segment.getFirst().token() instanceof Token.Literal(String text)) || text.indexOf('=') <= 0) {
            return;
        }
        String key = PathText.unescape(text.substring(0, text.indexOf('=')));
        String value = text.substring(text.indexOf('=') + 1);
        if (segment.size() == 1 && names.find(value) >= 0) {
            throw new FileSetException(
                    "Partition By has [%1$s], which puts every row in one folder of that very name. For the column's values, write %2$s={%3$s}."
                            .formatted(text, key, value));
        }
        int column = names.find(key);
        if (column < 0) {
            return;
        }
        Part last = segment.getLast();
        boolean whole = segment.size() == 2
                && text.indexOf('=') == text.length() - 1
                && last.column() == column
                && (last.token() instanceof Token.Whole
                        || (last.token() instanceof Token.Dated dated
                                && dated.parts().isWholeDate()
                                && last.type() instanceof DateType
                                && dated.parts()
                                        .render(LocalDateTime.of(2001, 2, 3, 0, 0))
                                        .equals("2001-02-03")));
        if (!whole) {
            throw new FileSetException(
                    "The folder key [%1$s] is also a column, but the folder does not hold that column's whole value. Give it another name, such as %1$s_part."
                            .formatted(key));
        }
        // An instant's text has an offset that other tools may drop, so the files keep it too.
        if (!(last.type() instanceof TimestampType)) {
            heldByFolders.add(column);
        }
    }

    /** The indexes of the columns that a {@code column=value} folder holds whole. */
    public Set<Integer> heldByFolders() {
        return heldByFolders;
    }

    /** Whether a row could belong elsewhere in another time zone. */
    public boolean dependsOnZone() {
        return Arrays.stream(captures)
                .anyMatch(part -> part.token() instanceof Token.Dated
                        && !(part.type() instanceof DateType
                                || part.type() instanceof NullType
                                || (part.type() instanceof TimestampType timestamp && !timestamp.instant())));
    }

    public List<String> columns() {
        return Arrays.stream(captures)
                .map(part -> schema.name(part.column()))
                .distinct()
                .toList();
    }

    /** The index of the one column that decides a row's place; -1 if there are several, or none. */
    public int onlyColumn() {
        int[] columns =
                Arrays.stream(captures).mapToInt(Part::column).distinct().toArray();
        return columns.length == 1 ? columns[0] : -1;
    }

    /** Writes bytes that are equal only for rows with the same place, at far less cost than {@link #place}. */
    public void key(Batch batch, int row, ByteSink out) {
        for (Part part : captures) {
            Vector vector = batch.column(part.column());
            int at = vector.position(row);
            out.put(at == Vector.NULL ? 0 : 1);
            if (at == Vector.NULL) {
                continue;
            }
            if (part.token() instanceof Token.Dated dated) {
                ChronoUnit finest = dated.parts().finest();
                putNumber(
                        Math.floorDiv(
                                localSecond(part, vector.values(), at),
                                finest.isDateBased()
                                        ? 86_400
                                        : finest.getDuration().toSeconds()),
                        out);
            } else if (part.token() instanceof Token.Bucketed bucketed) {
                out.putInt(Buckets.of(part.type(), vector.values(), at, bucketed.buckets()));
            } else if (vector.values() instanceof Bytes bytes) {
                out.putInt(bytes.length(at));
                out.putPadded(bytes.array(), bytes.start(at), bytes.length(at));
            } else {
                putNumber(((Longs) vector.values()).get(at), out);
            }
        }
    }

    /** Its length and its significant bytes, since a short key is the quickest to look up. */
    private static void putNumber(long value, ByteSink out) {
        int zeros = Long.numberOfLeadingZeros(value) / 8;
        out.put(zeros);
        out.putLong(value);
        out.resize(out.size() - zeros);
    }

    /** Fails with an {@link UnfitException} for a row that has no place. */
    public Place place(Batch batch, int row) {
        return new Place(
                folders.stream()
                        .map(segment -> name(segment, batch, row, MAX_NAME_BYTES))
                        .collect(joining("/")),
                name(file, batch, row, MAX_NAME_BYTES - SUFFIX_BYTES));
    }

    private String name(List<Part> segment, Batch batch, int row, int maxBytes) {
        StringBuilder joined = new StringBuilder();
        for (Part part : segment) {
            joined.append(
                    part.token() instanceof Token.Literal literal
                            ? literal.text()
                            : PathText.encode(
                                    value(part, batch.column(part.column()), row),
                                    part.token() instanceof Token.Whole ? part.delimiters() : ""));
        }
        String name = PathText.visible(joined.toString(), finalDot);
        if (name.getBytes(UTF_8).length > maxBytes) {
            throw new UnfitException("the name [%s...] from %s is longer than the limit of %d bytes"
                    .formatted(name.substring(0, 60), columns(), maxBytes));
        }
        return name;
    }

    private @Nullable String value(Part part, Vector vector, int row) {
        int at = vector.position(row);
        if (at == Vector.NULL) {
            return null;
        }
        return switch (part.token()) {
            case Token.Bucketed bucketed ->
                Integer.toString(Buckets.of(part.type(), vector.values(), at, bucketed.buckets()));
            case Token.Dated dated -> {
                LocalDateTime moment =
                        LocalDateTime.ofEpochSecond(localSecond(part, vector.values(), at), 0, ZoneOffset.UTC);
                if (moment.getYear() < 1 || moment.getYear() > 9999) {
                    throw new UnfitException(
                                    "year %d is outside the 1 to 9999 that a path can hold".formatted(moment.getYear()))
                            .in(schema.name(part.column()));
                }
                yield dated.parts().render(moment);
            }
            default -> Printer.of(part.type(), ZoneOffset.UTC).text(vector.values(), at);
        };
    }

    private long localSecond(Part part, Values values, int at) {
        if (part.type() instanceof DateType) {
            return ((Longs) values).get(at) * 86_400;
        }
        Object value = Boxing.value(part.type(), values, at);
        Temporal moment;
        try {
            moment = Moments.of(value);
        } catch (UnfitException e) {
            throw e.in(schema.name(part.column()));
        }
        return Texts.local(moment, zone).toEpochSecond(ZoneOffset.UTC);
    }
}
