tool: sam-gov
documents:
  # A reply of the Get Opportunities API.
  - format: json-object
    fields: [opportunitiesData]
  # The description of one notice. Error replies have this field too, among others.
  - format: json-object
    fields: [description]
    only: true
  # The daily extract.
  - format: csv
    fields: [NoticeId, Title, Description]
