package io.parquetfileset.testing;

import io.parquetfileset.rows.ByteSink;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;
import java.util.function.UnaryOperator;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.api.ReadSupport;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Files from parquet-java's own row writer, for what DuckDB cannot write. */
public final class LibraryFiles {
    private LibraryFiles() {}

    public static Path write(
            Path file,
            String fields,
            UnaryOperator<ExampleParquetWriter.Builder> settings,
            int rows,
            ObjIntConsumer<Group> fill)
            throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        Files.createDirectories(file.getParent());
        try (ParquetWriter<Group> writer = settings.apply(
                        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema))
                .build()) {
            for (int row = 0; row < rows; row++) {
                Group group = new SimpleGroup(schema);
                fill.accept(group, row);
                writer.write(group);
            }
        }
        return file;
    }

    public static Path write(Path file, String fields, Consumer<Group> row) throws IOException {
        return write(file, fields, same -> same, 1, (group, index) -> row.accept(group));
    }

    /** The same rows, as parquet-java reads them and writes them with other settings. */
    public static Path copy(Path from, Path to, UnaryOperator<ExampleParquetWriter.Builder> settings)
            throws IOException {
        try (ParquetReader<Group> reader = new ParquetReader.Builder<Group>(new LocalInputFile(from)) {
                    @Override
                    protected ReadSupport<Group> getReadSupport() {
                        return new GroupReadSupport();
                    }
                }.build();
                ParquetWriter<Group> writer = settings.apply(ExampleParquetWriter.builder(new LocalOutputFile(to))
                                .withType(footer(from).getFileMetaData().getSchema()))
                        .build()) {
            for (Group row = reader.read(); row != null; row = reader.read()) {
                writer.write(row);
            }
        }
        return to;
    }

    public static ParquetMetadata footer(Path file) throws IOException {
        try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
            return reader.getFooter();
        }
    }

    public static FileMetaData rawFooter(Path file) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        int length = ByteSink.getInt(bytes, bytes.length - 8);
        return Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - 8 - length, length));
    }

    public static void editFooter(Path file, Consumer<FileMetaData> edit) throws IOException {
        byte[] bytes = Files.readAllBytes(file);
        FileMetaData footer = rawFooter(file);
        edit.accept(footer);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        int start = bytes.length - 8 - ByteSink.getInt(bytes, bytes.length - 8);
        out.write(bytes, 0, start);
        Util.writeFileMetaData(footer, out);
        out.writeBytes(ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(out.size() - start)
                .put(ParquetFileWriter.MAGIC)
                .array());
        Files.write(file, out.toByteArray());
    }
}
