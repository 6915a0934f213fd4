# Copy to .github/ISSUE_TEMPLATE/, and create the label in the repository: GitHub applies only one that exists.
# Trawl finds the answers by the first two fields' labels, so keep those as they are.
name: Suggest paperwork
description: A public form, template or checklist for government contracting
title: "[Document]: "
labels: ["paperwork-suggestion"]
body:
  - type: markdown
    attributes:
      value: This issue is public. Suggest only what anyone can open without logging in, and paste no marked or proprietary text.
  - type: input
    id: name
    attributes:
      label: Document name
      placeholder: Subcontracting plan template
    validations:
      required: true
  - type: input
    id: address
    attributes:
      label: Document address
      description: One web address
      placeholder: https://
    validations:
      required: true
  - type: textarea
    id: use
    attributes:
      label: What it helps with
