package io.parquetfileset.pattern;

import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.joining;

import io.parquetfileset.schema.ColumnType;
import io.parquetfileset.schema.ColumnType.StructType;
import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.schema.Names;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The writer's Partition By and File: where in the target a row belongs. Immutable. */
public final class PathTemplate {
    private final List<List<Token>> folders;
    private final List<Token> file;

    private PathTemplate(List<List<Token>> folders, List<Token> file) {
        this.folders = folders;
        this.file = file;
    }

    /** {@code partitionBy} is a list of columns or a folder pattern; either argument may be empty. */
    public static PathTemplate parse(String partitionBy, String file) {
        boolean pattern = partitionBy.matches("(?s)[^\"]*[{}/=].*");
        if (pattern) {
            PatternMistakes.inPartitionBy(partitionBy.strip());
        }
        List<List<Token>> folders =
                pattern ? segments(partitionBy.strip(), "Partition By") : byColumns(Names.split(partitionBy));
        List<List<Token>> name = segments(file, "File");
        if (name.size() > 1) {
            throw new FileSetException(
                    "File [%s] is a name, not a path. Put its folders in Partition By.".formatted(file));
        }
        PathTemplate template = new PathTemplate(folders, name.isEmpty() ? List.of() : name.getFirst());
        if (!partitionBy.isEmpty()) {
            PatternMistakes.inDateParts(template.captures().toList());
        }
        return template;
    }

    /** The same file names, in {@code column=value} folders. */
    public PathTemplate inFolders(List<String> columns) {
        return new PathTemplate(byColumns(columns), file);
    }

    private static List<List<Token>> byColumns(List<String> columns) {
        return columns.stream()
                .map(column ->
                        List.<Token>of(new Token.Literal(PathText.escape(column) + "="), new Token.Whole(column, null)))
                .toList();
    }

    private static List<List<Token>> segments(String text, String setting) {
        List<List<Token>> ways = PatternParser.parse(text);
        if (ways.size() > 1
                || ways.getFirst().stream()
                        .anyMatch(token -> token instanceof Token.OneOf
                                || (token instanceof Token.Mark && token != Token.Mark.SLASH))) {
            throw new FileSetException(
                    "%s [%s] has a wildcard or alternatives, which cannot be written. Put \\ before a character to keep it."
                            .formatted(setting, text));
        }
        List<List<Token>> segments = PatternParser.segments(ways.getFirst(), text);
        for (List<Token> segment : segments) {
            if (FileNames.hidden(segment.stream()
                    .map(token -> token instanceof Token.Literal literal ? literal.text() : "x")
                    .collect(joining()))) {
                throw new FileSetException("%s [%s] makes a name that readers skip, such as one that starts with . or _"
                        .formatted(setting, text));
            }
            for (int i = 1; i < segment.size(); i++) {
                if (segment.get(i - 1) instanceof Token.Capture before
                        && !(before instanceof Token.Dated)
                        && segment.get(i) instanceof Token.Capture) {
                    throw new FileSetException(
                            "%s [%s] has two values with nothing between them, so they could not be told apart. Add a separator."
                                    .formatted(setting, text));
                }
            }
        }
        return segments;
    }

    /** The keys of the {@code key=value} folders, outermost first. */
    public List<String> keys() {
        return folders.stream()
                .map(segment ->
                        segment.getFirst() instanceof Token.Literal literal ? PathText.keyOf(literal.text()) : null)
                .filter(Objects::nonNull)
                .toList();
    }

    /** By the key of each folder that is just {@code key={column}}: that column. */
    public Map<String, String> columnsByKey() {
        Map<String, String> columns = new HashMap<>();
        for (List<Token> segment : folders) {
            if (segment.size() == 2
                    && segment.getFirst() instanceof Token.Literal(String text)
                    && text.indexOf('=') == text.length() - 1
                    && PathText.keyOf(text) instanceof String key
                    && segment.getLast() instanceof Token.Whole whole) {
                columns.put(key, whole.column());
            }
        }
        return columns;
    }

    /** The columns whose hash the path holds, which depends on their type. */
    public List<String> bucketedColumns() {
        return captures()
                .filter(Token.Bucketed.class::isInstance)
                .map(Token.Capture::column)
                .distinct()
                .toList();
    }

    /** How many folders lie between Directory and a file. */
    public int levels() {
        return folders.size();
    }

    /** What the path of a file that this template placed says. */
    public PathFacts factsOf(String path) {
        List<List<Token>> segments = new ArrayList<>(folders);
        segments.add(file.isEmpty() ? List.of(Token.Mark.STAR) : file);
        return requireNonNullElseGet(
                new PathPattern("", List.of(segments)).match(path, PathFacts.NONE),
                () -> PathPattern.factsOf(path, PathFacts.NONE));
    }

    public boolean hasFolders() {
        return !folders.isEmpty();
    }

    public boolean fileHoldsColumn() {
        return file.stream().anyMatch(Token.Capture.class::isInstance);
    }

    private Stream<Token.Capture> captures() {
        return Stream.concat(folders.stream().flatMap(List::stream), file.stream())
                .filter(Token.Capture.class::isInstance)
                .map(Token.Capture.class::cast);
    }

    /** The columns that the path is made of, as the user spelled them. */
    public List<String> columns() {
        return captures().map(Token.Capture::column).distinct().toList();
    }

    /** The columns of the folders if every one is {@code column=value}, else null. */
    public @Nullable List<String> hiveColumns() {
        List<String> columns = folders.stream()
                .map(segment -> segment.getLast() instanceof Token.Whole whole ? whole.column() : "")
                .toList();
        return byColumns(columns).stream()
                        .map(List::getFirst)
                        .toList()
                        .equals(folders.stream()
                                .map(segment -> segment.size() == 2 ? segment.getFirst() : Token.Mark.STAR)
                                .toList())
                ? columns
                : null;
    }

    /** The type that the pattern declares for a column. */
    public @Nullable ColumnType declared(String column) {
        return captures()
                .filter(capture -> capture.column().equals(column))
                .map(capture -> capture instanceof Token.Whole whole ? whole.declared() : null)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Without {@code finalDot}, a dot at the end of a name is escaped. */
    public PathRenderer bind(StructType schema, ZoneId zone, boolean finalDot) {
        return new PathRenderer(folders, file, schema, zone, finalDot);
    }
}
