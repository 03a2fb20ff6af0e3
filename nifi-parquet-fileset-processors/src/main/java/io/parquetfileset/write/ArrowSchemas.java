package io.parquetfileset.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;

/** The one thing that compaction needs from the flatbuffer in a footer's {@code ARROW:schema} entry. */
final class ArrowSchemas {
    private static final int MESSAGE_HEADER = 2;
    private static final int SCHEMA_FIELDS = 1;
    private static final int FIELD_DICTIONARY = 4;
    private static final int FIELD_CHILDREN = 5;

    private final ByteBuffer bytes;

    /** Offsets can be shared, so a small buffer could otherwise describe a tree without end. */
    private int fieldsLeft;

    private ArrowSchemas(byte[] message) {
        bytes = ByteBuffer.wrap(message).order(ByteOrder.LITTLE_ENDIAN);
        fieldsLeft = message.length;
    }

    /** Whether a column is a categorical, whose categories and their order are its pages' dictionary; also if in doubt. */
    static boolean hasDictionary(String base64) {
        try {
            ArrowSchemas schema = new ArrowSchemas(Base64.getMimeDecoder().decode(base64));
            int message = schema.follow(schema.bytes.getInt(0) == -1 ? 8 : 4);
            return schema.anyDictionary(schema.member(schema.member(message, MESSAGE_HEADER), SCHEMA_FIELDS), 0);
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            return true;
        }
    }

    private boolean anyDictionary(int fields, int depth) {
        for (int i = 1; fields != 0 && i <= bytes.getInt(fields); i++) {
            int field = follow(fields + 4 * i);
            if (--fieldsLeft < 0
                    || depth > 200
                    || member(field, FIELD_DICTIONARY) != 0
                    || anyDictionary(member(field, FIELD_CHILDREN), depth + 1)) {
                return true;
            }
        }
        return false;
    }

    private int follow(int offset) {
        return offset + bytes.getInt(offset);
    }

    /** Where a table's member lies, or 0 if it has none. */
    private int member(int table, int number) {
        int slots = table - bytes.getInt(table);
        int offset = 4 + 2 * number < bytes.getShort(slots) ? bytes.getShort(slots + 4 + 2 * number) : 0;
        return offset == 0 ? 0 : follow(table + offset);
    }
}
