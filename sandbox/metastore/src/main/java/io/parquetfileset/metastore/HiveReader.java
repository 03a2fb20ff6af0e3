package io.parquetfileset.metastore;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.utils.MetaStoreUtils;
import org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat;
import org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Reads a partitioned table with Hive's own Parquet reader. Arguments: the metastore's port, the table, and a file for the rows. */
public final class HiveReader {
    private HiveReader() {}

    public static void main(String[] arguments) throws TException, IOException, SerDeException {
        List<String> rows = new ArrayList<>();
        try (TSocket socket = new TSocket("127.0.0.1", Integer.parseInt(arguments[0]))) {
            socket.open();
            ThriftHiveMetastore.Client metastore = new ThriftHiveMetastore.Client(new TBinaryProtocol(socket));
            Table table = metastore.get_table("default", arguments[1]);
            for (Partition partition : metastore.get_partitions("default", arguments[1], (short) -1)) {
                JobConf job = new JobConf();
                MetaStoreUtils.getSchema(partition, table)
                        .forEach((name, value) -> job.set((String) name, (String) value));
                ParquetHiveSerDe serde = new ParquetHiveSerDe();
                serde.initialize(job, MetaStoreUtils.getSchema(partition, table));
                FileInputFormat.setInputPaths(job, partition.getSd().getLocation());
                MapredParquetInputFormat format = new MapredParquetInputFormat();
                for (InputSplit split : format.getSplits(job, 1)) {
                    try (RecordReader<NullWritable, ArrayWritable> reader =
                            format.getRecordReader(split, job, Reporter.NULL)) {
                        ArrayWritable row = reader.createValue();
                        while (reader.next(reader.createKey(), row)) {
                            rows.add(SerDeUtils.getJSONString(serde.deserialize(row), serde.getObjectInspector()));
                        }
                    }
                }
            }
        }
        Files.write(Path.of(arguments[2]), rows);
    }
}
