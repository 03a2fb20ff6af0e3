package io.parquetfileset.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The project's one JSON mapper, for its own small documents. */
public final class Json {
    public static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private Json() {}

    public static String write(@Nullable Object value) {
        try {
            return MAPPER.writeValueAsString(value);
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Maps, lists and scalars, with every digit of a number. A repeated key is a fault. */
    public static Object values(String json) throws JsonProcessingException {
        return MAPPER.reader()
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS, DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .with(com.fasterxml.jackson.core.StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                .forType(Object.class)
                .readValue(json);
    }

    /** Reads a document; {@code what} names it in the message if it is damaged. */
    public static <T> T read(String json, Class<T> type, String what) {
        try {
            return MAPPER.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new FileSetException("%s is damaged: %s".formatted(what, e.getOriginalMessage()));
        }
    }

    /** Reads a stored document, unless its {@code version} is later than {@code known}. */
    public static <T> T read(String json, Class<T> type, int known, String what) {
        requireVersion(read(json, JsonNode.class, what).path("version").asInt(), known, what);
        return read(json, type, what);
    }

    /** Refuses a stored document of a format that is later than {@code known}. */
    public static void requireVersion(int version, int known, String what) {
        if (version < 1 || version > known) {
            throw new FileSetException("%s has format version %d, but this release reads up to %d. Upgrade the NAR."
                    .formatted(what, version, known));
        }
    }
}
