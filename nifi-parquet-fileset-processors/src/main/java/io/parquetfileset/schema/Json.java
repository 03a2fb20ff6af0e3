package io.parquetfileset.schema;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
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

    /** Reads a document; {@code what} names it in the message if it is damaged. */
    public static <T> T read(String json, Class<T> type, String what) {
        try {
            return MAPPER.readValue(json, type);
        } catch (JsonProcessingException e) {
            throw new FileSetException("%s is damaged: %s".formatted(what, e.getOriginalMessage()));
        }
    }

    /** Refuses a stored document of a format that is later than {@code known}. */
    public static void requireVersion(int version, int known, String what) {
        if (version < 1 || version > known) {
            throw new FileSetException("%s has format version %d, but this release reads up to %d. Upgrade the NAR."
                    .formatted(what, version, known));
        }
    }
}
