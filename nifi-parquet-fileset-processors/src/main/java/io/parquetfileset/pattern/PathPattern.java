package io.parquetfileset.pattern;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A File Filter. It is matched one name at a time, so that a folder that cannot match is never listed. Immutable. */
public final class PathPattern {
    public static final PathPattern ALL = parse("*");
    private static final List<Token> ANY_FOLDERS = List.of(Token.Mark.GLOBSTAR);

    /** One way of matching so far: the segments still to match, which are none once a folder has matched whole. */
    private record Way(List<List<Token>> segments, int next, PathFacts facts) {
        boolean done() {
            return next == segments.size();
        }
    }

    private final String text;
    private final List<List<List<Token>>> alternatives;

    PathPattern(String text, List<List<List<Token>>> alternatives) {
        this.text = text;
        this.alternatives = alternatives;
    }

    public static PathPattern parse(String text) {
        List<List<Token>> ways = PatternParser.parse(text);
        ways.forEach(PatternMistakes::inDateParts);
        return new PathPattern(
                text,
                ways.stream()
                        .map(tokens -> PatternParser.segments(tokens, text))
                        .toList());
    }

    /** The facts of a path that is read whatever its name: its {@code key=value} folders. */
    public static PathFacts factsOf(String path, PathFacts known) {
        PathFacts facts = known;
        String[] names = path.split("/", -1);
        for (int i = 0; i < names.length - 1; i++) {
            facts = SegmentMatcher.keyValue(names[i], facts);
        }
        return facts;
    }

    /** Text that matches only itself. */
    public static String quote(String text) {
        return text.replaceAll("[*?\\[\\]{},\\\\]", "\\\\$0");
    }

    public boolean hasCaptures() {
        return alternatives.stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .anyMatch(Token.Capture.class::isInstance);
    }

    public boolean hasBuckets() {
        return alternatives.stream()
                .flatMap(List::stream)
                .flatMap(List::stream)
                .anyMatch(Token.Bucketed.class::isInstance);
    }

    /** The position at Directory itself, about which {@code known} is known. */
    public Position start(PathFacts known) {
        List<Way> ways = new ArrayList<>();
        alternatives.forEach(segments -> add(new Way(segments, 0, known), ways));
        return new Position(ways);
    }

    /** The facts of a file at this path, or null if it does not match. */
    public @Nullable PathFacts match(String path, PathFacts known) {
        String[] names = path.split("/", -1);
        Position position = start(known);
        for (int i = 0; i < names.length - 1; i++) {
            position = position.folder(names[i]);
        }
        return position.file(names[names.length - 1]);
    }

    @SuppressWarnings("ReferenceEquality") // Alternatives are told apart by identity, which is quick.
    private static void add(Way way, List<Way> ways) {
        for (Way known : ways) {
            if (known.segments() == way.segments() && known.next() == way.next()) {
                return;
            }
        }
        if (!way.done() && way.segments().get(way.next()).equals(ANY_FOLDERS)) {
            add(new Way(way.segments(), way.next() + 1, way.facts()), ways);
        }
        ways.add(way);
    }

    @Override
    public String toString() {
        return text;
    }

    /** A folder on the way down. */
    public static final class Position {
        private final List<Way> ways;

        private Position(List<Way> ways) {
            this.ways = ways;
        }

        public Position folder(String name) {
            List<Way> next = new ArrayList<>(2);
            for (Way way : ways) {
                if (way.done() || way.segments().get(way.next()).equals(ANY_FOLDERS)) {
                    add(new Way(way.segments(), way.next(), SegmentMatcher.keyValue(name, way.facts())), next);
                } else {
                    PathFacts facts = SegmentMatcher.match(way.segments().get(way.next()), name, true, way.facts());
                    if (facts != null) {
                        add(new Way(way.segments(), way.next() + 1, facts), next);
                    }
                }
            }
            return new Position(next);
        }

        /** The facts of a file in this folder, or null if it does not match. */
        public @Nullable PathFacts file(String name) {
            String plain = FileNames.withoutSuffix(name);
            PathFacts facts = exactly(plain);
            return facts != null || plain.equals(name) ? facts : exactly(name);
        }

        private @Nullable PathFacts exactly(String name) {
            for (Way way : ways) {
                if (way.done()) {
                    return way.facts();
                }
                if (way.next() == way.segments().size() - 1) {
                    PathFacts facts = SegmentMatcher.match(way.segments().getLast(), name, false, way.facts());
                    if (facts != null) {
                        return facts;
                    }
                }
            }
            return null;
        }

        /** Equal for two folders below which the same paths match. */
        public Object remainder() {
            return ways.stream()
                    .map(way ->
                            way.segments().subList(way.next(), way.segments().size()))
                    .collect(toSet());
        }

        /** What may be true of the files below, one entry for each way in which they could match. Empty if none can. */
        public List<PathFacts> possibilities() {
            List<PathFacts> possibilities = new ArrayList<>(ways.size());
            ways.forEach(way -> possibilities.add(way.facts()));
            return possibilities;
        }
    }
}
