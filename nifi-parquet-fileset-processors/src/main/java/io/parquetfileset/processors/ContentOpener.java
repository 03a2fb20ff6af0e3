package io.parquetfileset.processors;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.parquetfileset.schema.FileSetException;
import io.parquetfileset.storage.Stores;
import io.parquetfileset.tasks.Resources;
import io.parquetfileset.text.input.TextInput;
import io.parquetfileset.write.Input;
import io.parquetfileset.write.ParquetInputReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.apache.nifi.flowfile.FlowFile;
import org.jspecify.annotations.Nullable;

/** Chooses how one FlowFile's content is read, and keeps what one reading has learnt for the next. Only for the session's thread. */
final class ContentOpener implements FlowFileInput.Opener {
    /** Also of an encrypted file. A CSV header may start with these letters too, but goes on in text. */
    private static final Pattern PARQUET_START = Pattern.compile("PAR[1E][\\x00-\\x1F&&[^\t\r\n]]");

    private static final int START_BYTES = 5;

    private final Trigger trigger;
    private final Settings settings;
    private final FlowFile flowFile;
    private final String directory;
    private @Nullable TextInput text;

    ContentOpener(Trigger trigger, Settings settings, FlowFile flowFile, String directory) {
        this.trigger = trigger;
        this.settings = settings;
        this.flowFile = flowFile;
        this.directory = directory;
    }

    @Override
    public Input.Reader open(InputStream content, ContentChecksum checksum, Input.Expected expected)
            throws IOException {
        String source = flowFile.getAttribute(Attributes.SOURCE_DIRECTORY);
        if (WriterProperties.overwrites(settings) && source != null && Stores.overlap(source, directory)) {
            throw new FileSetException(
                    "These rows were read from [%s], so overwriting [%s] could delete rows that are not read yet. Write to another folder, or use CompactParquetFileSet."
                            .formatted(source, directory));
        }
        Supplier<InputStream> again = () -> trigger.session().read(flowFile);
        if (InputProperties.usesRecordReader(settings)) {
            return new RecordSource(settings, trigger.log()).open(flowFile, content, again);
        }
        PushbackInputStream bytes = new PushbackInputStream(checksum.watch(content), START_BYTES);
        byte[] start = bytes.readNBytes(START_BYTES);
        bytes.unread(start);
        String format = settings.text(InputProperties.INPUT_FORMAT);
        Resources resources = LocationProperties.resources(settings);
        if (format.equals(InputProperties.PARQUET)
                || (format.equals(InputProperties.AUTOMATIC)
                        && PARQUET_START.matcher(new String(start, ISO_8859_1)).matches())) {
            return new ParquetInputReader(bytes, resources);
        }
        text = text != null
                ? text
                : new TextInput(again, flowFile.getSize(), InputProperties.textOptions(settings), resources);
        return text.open(bytes, expected);
    }
}
